"""Proposing notes, and changes to notes, for review."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.curator.chat_model import copy_prompts
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate
from hardwon.engine.curator.proposer import CuratorReport

__all__ = ["Curator", "CuratorReport", "copy_prompts"]


class Curator(Subject):
    curate = bound(curate)
    consolidate = bound(consolidate)
