"""Rewrites what is already stored, for a forget or a scrub. Text with parts blanked is still admitted."""

import copy
from collections.abc import Callable, Iterable

from hardwon.engine.base.text import MASK, Span, blank
from hardwon.engine.diffs.hunks import unmark
from hardwon.engine.privacy.rules import FORGOTTEN
from hardwon.engine.store.admitted import AdmittedEvent, AdmittedText

Rewrite = Callable[[str], AdmittedText]


def mask_spans(text: str, spans: Iterable[Span]) -> AdmittedText:
    return AdmittedText(blank(text, spans, MASK))


def mask_forgotten(text: str) -> AdmittedText:
    """Give the placeholders that a rule left the ordinary form, for text that is kept in spite of them."""
    return AdmittedText(text.replace(FORGOTTEN, MASK))


def rewrite_within_frame(recall: str, rewrite: Rewrite) -> AdmittedText:
    """The gate drops a recall's frame with all that is in it, so only what lies within is rewritten."""
    opening, _, rest = recall.partition("\n")
    inner, _, closing = rest.rpartition("\n")
    return AdmittedText(f"{opening}\n{rewrite(inner)}\n{closing}")


def rewrite_event(event: AdmittedEvent, rewrite: Callable[[str], str]) -> AdmittedEvent:
    """Return a copy of `event` with `rewrite` applied to all of its text."""
    result = copy.deepcopy(event)
    for name in ("headline", "path", "commit_hash", "command", "branch", "session", "agent", "call_id"):
        setattr(result, name, rewrite(getattr(event, name)))
    if event.kind in ("edit", "patch"):
        signs, texts = zip(*map(unmark, event.body.split("\n")), strict=True)
        rewritten = rewrite("\n".join(texts)).split("\n")
        result.body = "\n".join(sign + text for sign, text in zip(signs, rewritten, strict=True))
    else:
        result.body = rewrite(event.body)
    run = result.run
    for step in run.all_steps:
        step.text = rewrite(step.text)
    for error in run.errors:
        error.text, error.path = rewrite(error.text), rewrite(error.path)
        error.test_name, error.test_group = rewrite(error.test_name), rewrite(error.test_group)
        error.files = list(map(rewrite, error.files))
    run.output_file = run.output_file and rewrite(run.output_file)
    return result
