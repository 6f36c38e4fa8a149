"""Scoring search on a set of questions."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.search.evaluation import BUILT_IN, EvaluationReport, QuestionSet, evaluate, read_set

__all__ = ["BUILT_IN", "Evaluation", "EvaluationReport", "QuestionSet", "read_set"]


class Evaluation(Subject):
    run = bound(evaluate)
