"""The records that several subjects return."""

from hardwon.engine.memories.error_lines import brief_error, likely_error
from hardwon.engine.memories.lookup import Memory, headline_of, is_rejected, kind_of
from hardwon.engine.memories.records import (
    CHAIN_STATUSES,
    NOTE_STATUSES,
    ChainHistory,
    ChainRecord,
    DroppedCall,
    EventRecord,
    FileChange,
    NoteRecord,
    NoteVersion,
    Proposal,
    RecallRecord,
    TimelineStep,
    to_datetime,
)

__all__ = [
    "CHAIN_STATUSES",
    "NOTE_STATUSES",
    "ChainHistory",
    "ChainRecord",
    "DroppedCall",
    "EventRecord",
    "FileChange",
    "Memory",
    "NoteRecord",
    "NoteVersion",
    "Proposal",
    "RecallRecord",
    "TimelineStep",
    "brief_error",
    "headline_of",
    "is_rejected",
    "kind_of",
    "likely_error",
    "to_datetime",
]
