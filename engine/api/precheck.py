"""Warnings about what is staged for a commit."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.recall.precheck.review import format_concerns, review_staged, stops_commit
from hardwon.engine.recall.precheck.staged import Concern

__all__ = ["Concern", "Precheck", "stops_commit"]


class Precheck(Subject):
    review_staged = bound(review_staged)

    def format(self, concerns: list[Concern]) -> str:
        return format_concerns(concerns, self._caller)
