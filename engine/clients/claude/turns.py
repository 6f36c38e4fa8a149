"""Finds, in a transcript's record, what the person or the agent really said."""

from typing import Any

from hardwon.engine.clients.fields import table, tables, text
from hardwon.engine.clients.words import own_words

_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "sourceToolUseID")


def spoken(record: dict[str, Any]) -> str:
    """Return the record's own words: no tool output, thinking, notification or summary."""
    message, attachment = table(record.get("message")), table(record.get("attachment"))
    if any(map(record.get, _NOT_SPOKEN)) or message.get("model") == "<synthetic>":
        return ""
    # What the person types while the agent works is queued, and arrives as an attachment.
    is_queued = attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
    content = attachment.get("prompt") if is_queued else message.get("content")
    if any(block.get("type") == "tool_result" for block in tables(content)):
        return ""
    return own_words(text(content))
