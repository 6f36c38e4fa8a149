"""Finds, in a transcript's record, what the person or the agent really said."""

import re
from typing import Any

from hardwon.engine.clients.fields import table, tables, text

_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "sourceToolUseID")
# What the client puts among the person's words. A tag that is never closed reaches to the end.
_INSERTED = re.compile(
    r"(?s)<(system[-_](?:reminder|instruction)|task-notification|teammate-message|thinking|persisted-output|ide_\w+"
    r"|(?:local-)?command-(?:name|message|caveat|stdout|stderr)|bash-(?:input|stdout|stderr)|[\w-]{1,40}-hook)"
    r"(?: [^<>]{0,300})?>.*?(?:</\1>|\Z)|</?command-args>"
)
_NOTICES = ("[Request interrupted", "This session is being continued from", "Caveat: The messages below")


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
    words = _INSERTED.sub("", text(content)).strip()
    return "" if words.startswith(_NOTICES) else words
