"""Whenever a client leaves out a part of a command's output, the call says which part."""

import json

import pytest

from hardwon.engine.base.calls import MAX_OUTPUT, ShellCall
from hardwon.engine.clients.registry import payload_format
from hardwon.engine.sync.transcript_files import recognise
from tests.support.recorded import payload, read_calls

WHOLE, END_LOST, MIDDLE_LOST = (False, False), (True, False), (False, True)
START, END = "collected 900 items\n", "\n1 failed, 899 passed in 3.10s"
KIMI_NOTICE = "Output is truncated to fit in the message."


def lost(call):
    return call.is_partial, call.is_middle_cut


@pytest.fixture
def live(repo):
    def read(client, number, **changes):
        [call] = payload_format(client).read_payload(payload(number, repo.path, client) | changes, 1)
        return call

    return read


@pytest.fixture
def saved(save):
    def read(*records):
        calls = read_calls(recognise(str(save("one.jsonl", list(records)))))
        [call] = [call for call in calls if isinstance(call, ShellCall)]
        return call

    return read


def claude_records(repo, shown, result=None, *, is_error=False):
    common = {"sessionId": "s", "cwd": str(repo.path), "uuid": "u"}
    use = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest"}}
    answer = {"type": "tool_result", "tool_use_id": "t", "content": shown, "is_error": is_error}
    return (
        common | {"type": "assistant", "message": {"content": [use]}},
        common | {"type": "user", "message": {"content": [answer]}, "toolUseResult": result},
    )


def test_claude_codes_recorded_long_failure_has_lost_its_end(live):
    assert lost(live("claude", 22)) == END_LOST


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (START + END, WHOLE),
        (f"{START}\n... [752 characters truncated] ...\n{END}", MIDDLE_LOST),
        (f"{'x' * 5000}\n... [20012 characters truncated] ...\n{'x' * 5000}", END_LOST),
        (f"{START}\n... [269 lines truncated] ...", END_LOST),
        (f"{START}\n... [6 lines truncated] ...\nShell cwd was reset to /work", END_LOST),
        (f"<persisted-output>\nOutput too large (91.2KB).\n\nPreview (first 2KB):\n{START}", END_LOST),
    ],
    ids=["whole", "middle", "both ends of the start", "last lines", "last lines, then a notice", "preview"],
)
def test_claude_code(live, saved, repo, output, expected):
    error = f"Exit code 1\n{output}"
    assert lost(live("claude", 4, error=error)) == expected
    assert lost(live("claude", 8, tool_response={"stdout": output})) == expected
    assert lost(saved(*claude_records(repo, error, is_error=True))) == expected
    assert lost(saved(*claude_records(repo, output))) == expected


@pytest.mark.parametrize(("size", "expected"), [(None, END_LOST), (40_000, WHOLE), (3 * MAX_OUTPUT, MIDDLE_LOST)])
def test_claude_codes_saved_output_completes_only_a_live_call(live, saved, repo, tmp_path, size, expected):
    file = tmp_path / "output.txt"
    if size:
        file.write_text("x" * size + END)
    result = {"stdout": START, "persistedOutputPath": str(file)}
    assert lost(live("claude", 8, tool_response=result)) == expected
    assert lost(saved(*claude_records(repo, START, result))) == END_LOST


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        ("the file was truncated", WHOLE),
        ("…5120 tokens truncated…", MIDDLE_LOST),
        ("…20480 chars truncated…", MIDDLE_LOST),
        ("[... omitted 744 of 1000 lines ...]", MIDDLE_LOST),
        ("[... output truncated to fit 10240 bytes ...]", MIDDLE_LOST),
        ("... 70000 bytes omitted ...", MIDDLE_LOST),
    ],
)
def test_codex(live, saved, repo, gap, expected):
    output = START + gap + END
    header = {"type": "session_meta", "payload": {"id": "s", "cwd": str(repo.path)}}
    item = {"type": "CommandExecution", "id": "c", "command": "pytest", "exit_code": 1, "aggregated_output": output}
    asked = {"type": "function_call", "name": "shell", "call_id": "c", "arguments": json.dumps({"command": "pytest"})}
    answer = {"type": "function_call_output", "call_id": "c", "output": f"Exit code: 1\nOutput:\n{output}"}
    assert lost(live("codex", 4, tool_response=output)) == expected
    assert lost(saved(header, {"payload": {"type": "item_completed", "item": item}})) == expected
    assert lost(saved(header, {"payload": asked}, {"payload": answer})) == expected


@pytest.mark.parametrize(
    ("opening", "gap", "expected"),
    [
        ("", "", WHOLE),
        ("Output too large. Showing first 8,000 and last 32,000.\n", "... [9 characters omitted] ...", MIDDLE_LOST),
        ("Tool output was too large and has been truncated.\n", "... [CONTENT TRUNCATED] ...", MIDDLE_LOST),
        ("", "[GEMINI_CLI_WARNING: Output truncated. The buffer is limited to 16MB.]", MIDDLE_LOST),
    ],
)
def test_gemini_cli(live, saved, repo, opening, gap, expected):
    shown = f"{opening}Output: {START}{gap}{END}\nExit Code: 1"
    header = {"sessionId": "s", "projectHash": "h"}
    context = {"type": "user", "content": f"<session_context>currently working in the directory: {repo.path}"}
    result = [{"functionResponse": {"id": "c", "response": {"output": shown}}}]
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "pytest"}, "result": result}
    assert lost(live("gemini", 5, tool_response={"llmContent": shown})) == expected
    assert lost(saved(header, context, {"type": "gemini", "toolCalls": [call]})) == expected


@pytest.mark.parametrize(
    ("output", "notice", "expected"),
    [
        (START + END, "", WHOLE),
        (f"{START}[...truncated]", KIMI_NOTICE, END_LOST),
        (START, KIMI_NOTICE, END_LOST),
        (f"{START}a long line[...truncated]{END}", KIMI_NOTICE, MIDDLE_LOST),
        (f"Tool output exceeded 50000 characters; showing a preview only.\n{START}", "", END_LOST),
    ],
)
def test_kimi_code(live, saved, repo, output, notice, expected):
    shown = f"{output}\nCommand failed with exit code: 1. {notice}"
    asked = {"type": "tool.call", "toolCallId": "c", "name": "Bash", "args": {"command": "pytest"}}
    answer = {"type": "tool.result", "toolCallId": "c", "result": {"output": shown, "isError": True}}
    records = [{"type": "context.append_loop_event", "cwd": str(repo.path), "event": one} for one in (asked, answer)]
    assert lost(live("kimi", 4, error={"message": shown})) == expected
    assert lost(saved(*records)) == expected


def test_kimi_codes_payload_has_only_the_start_of_a_long_success(live):
    assert lost(live("kimi", 8, tool_output="x" * 1999)) == WHOLE
    assert lost(live("kimi", 8, tool_output="x" * 2000)) == END_LOST


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        ("", WHOLE),
        ("[Showing lines 8001-10000 of 10000. Full output: /tmp/pi-bash.log]", MIDDLE_LOST),
        ("[Showing last 50.0KB of line 1 (line is 90.0KB). Full output: /tmp/pi-bash.log]", MIDDLE_LOST),
    ],
)
def test_pi(live, saved, repo, notice, expected):
    content = [{"type": "text", "text": f"{END}\n\n{notice}\n\nCommand exited with code 1"}]
    result = {"toolName": "bash", "toolCallId": "c", "content": content, "isError": True}
    exact = {"structuredContent": {"output": END, "exit_code": 1, "truncated": bool(notice)}}
    asked = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "pytest"}}
    header = {"type": "session", "id": "s", "cwd": str(repo.path)}
    messages = [{"role": "assistant", "content": [asked]}, result | {"role": "toolResult"}]
    assert lost(live("pi", 4, event=result | exact | {"input": asked["arguments"]})) == expected
    assert lost(saved(header, *({"message": message} for message in messages))) == expected
