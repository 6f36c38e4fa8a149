"""The write gate for notes."""

from dataclasses import replace
from typing import NewType

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.spans import has_unmatched_private_tag
from hardwon.engine.base.text import plain
from hardwon.engine.privacy.gate import MAX_SCANNED, Gate
from hardwon.engine.privacy.rules import FORGOTTEN
from hardwon.engine.privacy.spans import drop_spans

# The only words that the store takes for a note. Only this package makes one.
AdmittedDraft = NewType("AdmittedDraft", Draft)


def admit_note(gate: Gate, draft: Draft) -> AdmittedDraft:
    """Return a draft that is fit to store. A note is refused, not masked, where it breaks the policy."""
    labels = {name: getattr(draft, name) for name in ("tags", "paths", "triggers", "platforms")}
    parts = [draft.headline, draft.body, *(label for values in labels.values() for label in values)]
    if has_unmatched_private_tag(plain("\n".join(parts)[:MAX_SCANNED])):
        remedy = "Close it with </private>, or put the tag in backticks if you mean the word."
        raise HardwonError(f"This note has a <private> tag without its partner. {remedy}")
    whole = drop_spans(plain("\n".join(parts)[:MAX_SCANNED]))
    if gate.bars(""):
        raise HardwonError("Nothing is kept for this folder. `hardwon status` says why.")
    if gate.policy.mask_terms(whole) != whole:
        raise HardwonError("This note holds a term in privacy.deny_terms. Word it without that.")
    if gate.names_barred(whole) or any(map(gate.bars, draft.paths)):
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
