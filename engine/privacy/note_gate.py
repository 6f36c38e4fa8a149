"""The write gate for what the person or an agent types: notes, and the addresses of shared stores."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.engine.base.drafts import Draft, check_draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.private_spans import has_unmatched_private_tag
from hardwon.engine.base.text import plain
from hardwon.engine.privacy.gate import MAX_SCANNED, Gate
from hardwon.engine.privacy.masking import Rewrite
from hardwon.engine.privacy.rules import FORGOTTEN, Rules, read_rules
from hardwon.engine.privacy.spans import drop_spans
from hardwon.engine.store.admitted import AdmittedDraft, AdmittedText


def admit_note(gate: Gate, draft: Draft) -> AdmittedDraft:
    """Return a draft that is fit to store. A note is refused, not masked, where it breaks the policy."""
    labels = {name: getattr(draft, name) for name in ("tags", "paths", "triggers", "commands", "platforms")}
    parts = [draft.headline, draft.body, *(label for values in labels.values() for label in values)]
    if has_unmatched_private_tag(plain("\n".join(parts)[:MAX_SCANNED])):
        remedy = "Close it with </private>, or put the tag in backticks if you mean the word."
        raise HardwonError(f"This note has a <private> tag without its partner. {remedy}")
    whole = drop_spans(plain("\n".join(parts)[:MAX_SCANNED]))
    gate.admit_place()
    if gate.policy.mask_terms(whole) != whole:
        raise HardwonError("This note holds a term in privacy.deny_terms. Word it without that.")
    if gate.names_denied_path(whole) or any(map(gate.is_path_denied, draft.paths)):
        raise HardwonError("This note names a path that the privacy policy denies. Word it without that.")
    # As one text, since a private span may start in the headline and end in the body.
    text = gate.clean(f"{' '.join(draft.headline.split())}\n{draft.body[:MAX_SCANNED]}")
    for name, values in labels.items():
        cleaned = (gate.clean(" ".join(label[:MAX_SCANNED].split())).strip() for label in values)
        labels[name] = tuple(dict.fromkeys(filter(None, cleaned)))
    if gate.rules and FORGOTTEN in f"{text}{labels}":
        raise HardwonError("This note holds a value that was forgotten. Word it without that.")
    headline, _, body = text.partition("\n")
    return AdmittedDraft(replace(draft, headline=headline.strip(), body=body.rstrip().lstrip("\n"), **labels))


def admit_whole_note(gates: Sequence[Gate], draft: Draft) -> AdmittedDraft:
    """Pass the gate of every project that a note concerns, and refuse what is then no whole note."""
    admitted = admit_note(gates[0], draft)
    for gate in gates[1:]:
        admitted = admit_note(gate, admitted)
    check_draft(admitted)
    return admitted


def rewrite_draft(draft: AdmittedDraft, rewrite: Rewrite) -> AdmittedDraft:
    """Return a stored note with `rewrite` applied to all of its words, for a forget or a scrub."""
    lists = (draft.tags, draft.paths, draft.triggers, draft.commands)
    tags, paths, triggers, commands = (tuple(map(rewrite, labels)) for labels in lists)
    headline, body = rewrite(draft.headline), rewrite(draft.body)
    return replace(draft, headline=headline, body=body, tags=tags, paths=paths, triggers=triggers, commands=commands)


def admit_store_address(home: Home, name: str, url: str) -> tuple[AdmittedText, AdmittedText]:
    """A shared store's name and URL are of no use masked, so they are kept whole or refused."""
    if Rules(read_rules(home)).find(f"{name}\n{url}"):
        raise HardwonError("That name or URL holds a value that was forgotten. Use another, or lift the rule.")
    return AdmittedText(name), AdmittedText(url)
