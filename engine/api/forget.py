"""Erasing memories after a preview, and the rules that keep forgotten values out."""

from hardwon.engine.api.handle import Subject, bound, bound_to_store
from hardwon.engine.forget.choosing import by_ids, by_origin, by_session, command_for_id
from hardwon.engine.forget.plan import ForgetPlan
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.preview import Item, Preview, preview
from hardwon.engine.forget.receipt import PlanChangedError, Receipt
from hardwon.engine.forget.rules import Rule, export_rules, import_rules, lift_rule, list_rules, read_export
from hardwon.engine.forget.selectors import MAX_VALUE, ByCurrentPolicy, ByExpression, ByProject, ByValue, Selector

__all__ = [
    "MAX_VALUE",
    "ByExpression",
    "ByProject",
    "ByValue",
    "Forget",
    "ForgetPlan",
    "Item",
    "PlanChangedError",
    "Preview",
    "Receipt",
    "Rule",
    "Selector",
]


class Forget(Subject):
    """Choose what to forget with a selector, `plan` it, show the preview, and then `erase` the plan."""

    by_ids = bound(by_ids)
    command_for_id = bound(command_for_id)
    by_origin = bound(by_origin)
    by_session = bound_to_store(by_session)
    by_todays_policy = bound_to_store(ByCurrentPolicy)
    preview = bound_to_store(preview)
    rules = bound(list_rules)
    lift_rule = bound(lift_rule)
    export_rules = bound(export_rules)

    def plan(self, selector: Selector) -> tuple[ForgetPlan, Preview]:
        with self._store.reading():
            plan = make_plan(self._store, self._caller, selector)
            return plan, self.preview(plan)

    def erase(self, plan: ForgetPlan, *, accept_changes: bool = False) -> Receipt:
        """Raises `PlanChangedError` if the plan no longer holds, unless the person agreed to it `accept_changes`."""
        # A preview needs none of what this loads.
        from hardwon.engine.forget.erase import erase

        return erase(self._store, self._caller, plan, accept_changes=accept_changes)

    def import_rules(self, path: str) -> int:
        return import_rules(self._store, self._caller, read_export(path))
