"""The types that the store accepts for anything that holds text. Only the write gate, `privacy`, makes them.

What is read back from the store or the spool has these types too, since it passed the gate on its way in.
Everything else that is stored is a number, an id, a keyed hash, or a chain derived from admitted events.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NewType

from hardwon.engine.base.events import Event
from hardwon.engine.git.place import Place

if TYPE_CHECKING:
    # It imports `dataclasses`, which most hook calls can do without.
    from hardwon.engine.base.drafts import Draft

AdmittedEvent = NewType("AdmittedEvent", Event)
AdmittedDraft = NewType("AdmittedDraft", "Draft")
AdmittedPlace = NewType("AdmittedPlace", Place)
AdmittedText = NewType("AdmittedText", str)


def admitted_headline(draft: AdmittedDraft) -> AdmittedText:
    return AdmittedText(draft.headline)
