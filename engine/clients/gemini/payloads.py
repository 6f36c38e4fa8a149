"""What Gemini CLI sends to a hook, and what it takes back.

No payload says which subagent made a call, so all count as the main agent's.
"""

from typing import Any

from hardwon.engine.base.calls import Call, Compaction, FileRead, Origin, SessionEnd, SessionStart, Stop
from hardwon.engine.clients.call_keys import timed_key
from hardwon.engine.clients.fields import folder, instant, path, table, text
from hardwon.engine.clients.gemini import tools
from hardwon.engine.clients.replies import as_context, as_notice, fit_to_limit
from hardwon.engine.clients.tails import last_record
from hardwon.engine.clients.words import prompts

EVENTS: dict[str, str | None] = {
    "AfterTool": f"^({'|'.join((*tools.TOOLS, tools.READ_TOOL))})$",
    "BeforeAgent": None,
    "AfterAgent": None,
    "SessionStart": None,
    # The automatic one fires before every turn of the model, whether or not anything is compressed.
    "PreCompress": "manual",
    "SessionEnd": None,
}


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    event, tool = payload.get("hook_event_name"), text(payload.get("tool_name"))
    directory, transcript = folder("", payload.get("cwd")), path(payload.get("transcript_path"))
    origin = Origin("gemini", text(payload.get("session_id")), at, directory, launch=directory)
    if event == "SessionStart":
        # A note from here would lead the first message, and on resume the client drops that, the prompt included.
        origin = origin.copy_with(reads_reply=False)
        lost = [Compaction(origin.copy_with(at=at - 1))] if payload.get("source") == "clear" else []
        return [*lost, SessionStart(origin)]
    if event == "SessionEnd" or (event == "PreCompress" and payload.get("trigger") == "manual"):
        return [SessionEnd(origin.copy_with(reads_reply=False), transcript, is_compaction=event == "PreCompress")]
    if event == "BeforeAgent":
        said = tools.own_request(text(payload.get("prompt")))
        return [*_since_compaction(origin, transcript), *prompts(origin, said)]
    if event == "AfterAgent":
        # The payload joins all that the agent said since the prompt.
        last = last_record(transcript, '"gemini"', lambda record: record.get("type") == "gemini")
        return [Stop(origin.copy_with(reads_reply=False), tools.words_of(last), transcript)]
    if event == "AfterTool" and tool == tools.READ_TOOL:
        return [FileRead(origin, path(table(payload.get("tool_input")).get("file_path")))]
    if event != "AfterTool" or tool not in tools.TOOLS:
        return []
    result, arguments = table(payload.get("tool_response")), table(payload.get("tool_input"))
    result_text, is_error = text(result.get("llmContent")), bool(result.get("error"))
    call, content = tools.finished(origin, tool, arguments, result_text, result.get("returnDisplay"), is_error=is_error)
    # A payload has no id for its call, but its time is by the transcript's clock.
    origin.key = timed_key(origin.session, content, instant(payload.get("timestamp")) or at)
    return [call] if call else []


def notice(text: str) -> str:
    return as_notice(text)


def reply(payload: dict[str, Any], recall: str) -> str:
    """Return what to print so that `recall` reaches the model, once the client has escaped its brackets."""
    escaped = fit_to_limit(recall, lambda part: len(part) + 3 * (part.count("<") + part.count(">")))
    return as_context(payload["hook_event_name"], escaped)


def _since_compaction(origin: Origin, transcript: str) -> list[Call]:
    """No event follows a compaction, so the first prompt after one stands in for it."""
    summary = last_record(transcript, tools.SUMMARY, tools.is_summary)
    if (at := instant(summary.get("timestamp"))) is None:
        return []
    return [Compaction(origin.copy_with(at=at)), SessionStart(origin)]
