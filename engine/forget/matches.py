"""The text that an expression matched, which must stay out from then on."""

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.forget.plan import ForgetPlan
from hardwon.engine.forget.selectors import ByExpression, ByValue
from hardwon.engine.privacy.masking import rewrite_event

MAX_MATCHES = 200
_MIN_WORD, _MIN_WITH_DIGIT = 8, 6


def matched_texts(plan: ForgetPlan) -> list[str]:
    """Return the distinct matches of the plan's expression, leaving out those too short to stand for one thing."""
    selector = plan.selector
    found: set[str] = set()

    def note_matches(text: str) -> str:
        found.update(text[start:end] for start, end in selector.find(text))
        return text

    if isinstance(selector, ByExpression):
        for old, _ in plan.events.values():
            rewrite_event(old, note_matches)
        for draft, _ in plan.notes.values():
            note_matches(f"{draft.headline}\n{draft.body}")
    telling = (text for text in found if len(text) >= (_MIN_WITH_DIGIT if any(map(str.isdigit, text)) else _MIN_WORD))
    return sorted(telling)[:MAX_MATCHES]


def values_for_rules(plan: ForgetPlan) -> list[ByValue]:
    """Return the values that get a rule. A match is only masked from then on, so a loose expression loses no event."""
    if isinstance(plan.selector, ByValue):
        return [plan.selector]
    values = []
    for text in matched_texts(plan):
        try:
            value = ByValue(text, mask=True)
        except HardwonError:
            continue  # It is too long, or mostly white space.
        # A rule for part of a project's own path would stop capture there.
        if not any(value.find(old) for old, _ in plan.names.values()):
            values.append(value)
    return values
