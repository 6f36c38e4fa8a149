"""The shapes of record that the recorded sessions lack: older versions, patches, polls and background tasks."""

import hashlib
import json

import pytest

from hardwon.engine.jobs.sync import sync
from tests.support.cart import TEST
from tests.support.recorded import payload

STAMP = "2026-03-01T10:00:00.000Z"
PATCH = """*** Begin Patch
*** Add File: new/mv.txt
+hi
*** Delete File: old.txt
*** Update File: mv.txt
*** Move to: sub/mv.txt
@@
 x
-y
+z
*** Update File: größe.py
@@ def total(items):
-    a
+    b

@@
+c
*** End of File
*** End Patch
"""
PATCHED = {"größe.py": (2, 1), "mv.txt": (0, 0), "new/mv.txt": (1, 0), "old.txt": (0, 0), "sub/mv.txt": (1, 1)}
SUCCESS = "Success. Updated the following files:\nM cart.py\n"


def sizes(events):
    return {event.change.path: (event.change.added, event.change.removed) for event in events()}


def results(events):
    return [(event.command, event.exit_code, event.remark) for event in events()]


def line(kind, **fields):
    return {"timestamp": STAMP, "type": kind, "payload": fields}


def rollout(repo, *lines):
    return [line("session_meta", id=payload(1, "", "codex")["session_id"], cwd=str(repo.path)), *lines]


def called(call_id, tool, output, **arguments):
    return [
        line("response_item", type="function_call", name=tool, call_id=call_id, arguments=json.dumps(arguments)),
        line("response_item", type="function_call_output", call_id=call_id, output=output),
    ]


def completed(**item):
    return line("event_msg", type="item_completed", item=item)


def as_json(output, code):
    return json.dumps({"output": output, "metadata": {"exit_code": code, "duration_seconds": 1.5}})


def chunk(state, output):
    return f"Chunk ID: 1\nWall time: 0.25 seconds\nProcess {state}\nOriginal token count: 2\nOutput:\n{output}"


def test_a_patch_of_several_files_is_one_edit_each_live_and_in_the_transcript(send, load, events, repo):
    send("codex", 7, tool_input={"command": PATCH})
    assert sizes(events) == PATCHED
    assert load(rollout(repo, *called("call_edit", "apply_patch", as_json(SUCCESS, 0), input=PATCH))).added == {}


def test_codexs_own_account_of_a_patch_gives_lines_and_deleted_text(send, save, load, events, repo):
    changes = {
        f"{repo.path}/old.txt": {"type": "delete", "content": "one\ntwo\n"},
        f"{repo.path}/mv.txt": {
            "type": "update",
            "unified_diff": "@@ -8 +8 @@\n-y\n+z\n",
            "move_path": f"{repo.path}/to",
        },
    }
    lines = rollout(repo, completed(type="FileChange", id="call_shellpatch", changes=changes, status="completed"))
    send("codex", 23, transcript_path=str(save("live.jsonl", lines)), session_id=lines[0]["payload"]["id"])
    assert sizes(events) == {"mv.txt": (0, 0), "old.txt": (0, 2), "to": (1, 1)}
    assert events()[-1].change.diff == "@@ -8,1 +8,1 @@\n-y\n+z\n"
    assert load(lines).added == {}


@pytest.mark.parametrize(
    ("command", "folder"),
    [(["apply_patch", PATCH], ""), (["bash", "-lc", f"cd web && apply_patch <<'EOF'\n{PATCH}EOF\n"], "web/")],
)
def test_an_older_codex_patches_through_its_shell(command, folder, load, events, repo):
    failed = called("b", "shell", "apply_patch verification failed: no such file", command=command)
    tally = load(rollout(repo, *called("a", "shell", as_json(SUCCESS, 0), command=command), *failed))
    assert sizes(events) == {folder + name: size for name, size in PATCHED.items()}
    assert tally.skipped == {"never ran": 1}


@pytest.mark.parametrize(
    ("output", "code", "remark"),
    [
        (as_json("no", 2), 2, ""),
        ({"content": as_json("no", 2), "success": True}, 2, ""),
        (as_json("command timed out after 10 milliseconds\n", 124), 124, "timed out"),
        ("Exit code: 0\nWall time: 0.1 seconds\nTotal output lines: 900\nOutput:\nExit code: 7\n", 0, ""),
        (chunk("exited with code 1", "Permission denied"), 1, ""),
        (
            "failed in sandbox X with execution error: sandbox denied exec error, exit code: 3, stdout: , stderr: no",
            3,
            "",
        ),
        ("Wall time: 4.2 seconds\naborted by user", None, "interrupted"),
        ("failed in sandbox None with execution error: command was killed by a signal", None, "killed by a signal"),
        ("aborted by user after 4.2s", None, "interrupted"),
    ],
)
def test_codexs_status_is_read_from_each_wording(output, code, remark, load, events, repo):
    rejected = called("b", "shell_command", "exec command rejected by user", command="rm -r web")
    load(rollout(repo, *called("a", "shell", output, command=["make", "a b"], workdir="web"), *rejected))
    assert (results(events), events()[0].directory) == ([("make 'a b'", code, remark)], "web")


def test_the_oldest_codex_has_bare_records_with_no_times(load, events, repo, conversations):
    def said(words):
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": words}]}

    action = {"type": "exec", "command": ["bash", "-lc", "make"]}
    load(
        [
            {"id": "s", "timestamp": STAMP, "instructions": None, "git": {"branch": "old"}},
            {"record_type": "state"},
            said(f"<environment_context>\n  <cwd>{repo.path}</cwd>\n</environment_context>"),
            said("Build the whole shop"),
            {"type": "local_shell_call", "call_id": "a", "action": action},
            {"type": "function_call_output", "call_id": "a", "output": as_json("no", 2)},
        ]
    )
    assert [(event.text or event.command, event.exit_code) for event in events()] == [
        ("Build the whole shop", None),
        ("make", 2),
    ]
    assert {(event.project, event.branch, event.at.month) for event in events()} == {("shop", "old", 3)}


@pytest.mark.parametrize("ending", ["task_complete", "agent_message"])
def test_a_command_that_codex_left_running_ends_in_a_later_turn(ending, load, events, repo):
    start = called("a", "exec_command", chunk("running with session ID 61", "start\n"), cmd="make")
    lines = rollout(repo, line("turn_context", cwd=f"{repo.path}/web"), *start, line("event_msg", type=ending))
    load(lines)
    assert results(events) == [("make", None, "in the background")]
    lines += called("b", "write_stdin", chunk("exited with code 4", "end\n"), session_id=61)
    load(lines)
    assert (results(events), events()[0].excerpt.split()) == ([("make", 4, "")], ["start", "end"])
    load([*lines, *called("c", "shell_command", as_json("", 0), command="ls")])
    assert [event.directory for event in events()] == ["web", "web"]


def test_a_server_that_codex_stopped_did_not_fail(load, events, repo):
    url = f"{(repo.path / 'größe 1').as_uri()}"
    load(
        rollout(
            repo, completed(type="CommandExecution", id="a", command=["zsh", "-lc", "npm start"], cwd=url, exit_code=-1)
        )
    )
    assert (results(events), events()[0].directory) == ([("npm start", None, "stopped")], "größe 1")


@pytest.mark.parametrize("has_record", [False, True])
def test_a_scripts_command_is_matched_whether_or_not_its_record_came(has_record, send, save, load, events, repo):
    script = f'text(await tools.exec_command({{cmd: "{TEST}", yield_time_ms: 900}}))'
    lines = rollout(repo, line("response_item", type="custom_tool_call", name="exec", call_id="a", input=script))
    send("codex", 26, 26, session_id=lines[0]["payload"]["id"], transcript_path=str(save("live.jsonl", lines)))
    [live] = events()
    printed = [{"text": "Script completed"}, {"text": json.dumps({"exit_code": 1, "output": "Permission denied"})}]
    lines += [completed(type="CommandExecution", id=live.call_id, command=TEST, exit_code=1)] * has_record
    lines += [line("response_item", type="custom_tool_call_output", call_id="a", output=printed)]
    assert load(lines).added == {}
    assert results(events) == [(TEST, 1, "")]


def chat(root, *records):
    return [{"sessionId": "s", "projectHash": hashlib.sha256(str(root).encode()).hexdigest()}, *records]


def answer(call_id, output):
    return {"functionResponse": {"id": call_id, "response": {"output": output}}}


def shell_message(call_id, **fields):
    call = {"id": call_id, "name": "run_shell_command", "args": {"command": f"make {call_id}"}} | fields
    return {"id": call_id, "timestamp": STAMP, "type": "gemini", "toolCalls": [call]}


def test_geminis_results_may_come_in_a_patch_or_the_next_message(load, events, person):
    both = [answer("b", "Output: ok"), answer("a", "Output: no\nExit Code: 2")]
    lines = chat(
        "/unknown",
        *(shell_message(name, status="scheduled") for name in "ab"),
        {"$patch": {"updates": [{"id": "a", "toolCalls": [{"id": "a", "result": both}]}]}},
        {"id": "u", "type": "user", "content": both},
        shell_message("c", status="cancelled", result=[{"functionResponse": {"response": {"error": "User denied"}}}]),
    )
    assert load(lines).skipped == {"transcript names no folder; use --here": 1}
    assert load(lines, here=person.place).skipped == {"never ran": 1}
    assert results(events) == [("make a", 2, ""), ("make b", 0, "")]


@pytest.mark.parametrize("clue", ["hash", "marker", "context", "store"])
def test_geminis_folder_is_found_by_any_clue(clue, save, load, events, repo, store, person, agent):
    stated = f"<session_context>\n- **Workspace Directories:**\n  - {repo.path}\n</session_context>"
    opening = [{"id": "o", "type": "user", "content": [{"text": stated}]}] * (clue == "context")
    root = repo.path if clue in ("hash", "store") else "/moved"
    lines = chat(root, *opening, shell_message("a", result=[answer("a", "Output: ok")]))
    if clue == "marker":
        save(".gemini/tmp/any/.project_root", f"{repo.path}\n")
    if clue == "store":
        agent.report("ls")
        load(lines)
    else:
        save(".gemini/tmp/any/chats/session-1.jsonl", lines)
        sync(store, person.place, source="gemini")
    assert (events()[0].command, events()[0].project) == ("make a", "shop")


def test_a_gemini_subagent_is_filed_under_its_parents_session(load, events, repo, person):
    header, *rest = chat(repo.path, shell_message("a", result=[answer("a", "Output: ok")]))
    load([header | {"kind": "subagent"}, *rest], "chats/parent/s.jsonl", person.place)
    assert [(event.session, event.agent) for event in events()] == [("parent", "s")]


@pytest.mark.parametrize("is_early", [False, True])
def test_kimis_background_task_ends_before_or_after_its_launch_is_written(is_early, load, save, events, repo):
    sent = payload(19, repo.path, "kimi")
    call = {"type": "tool.call", "toolCallId": "a", "name": "Bash", "args": sent["tool_input"] | {"cwd": "web"}}
    result = {"type": "tool.result", "toolCallId": "a", "result": {"output": sent["tool_output"]}}
    task = {"taskId": "bash-wtc0ylh7", "status": "failed", "exitCode": 4, "command": "", "parentToolCallId": "a"}
    lines = [{"type": "context.append_loop_event", "event": event, "time": 5000} for event in (call, result)]
    lines.insert(2 - is_early, {"type": "task.terminated", "info": task, "outputTail": "bg\n", "time": 6000})
    save("one/state.json", json.dumps({"cwd": str(repo.path)}))
    load(lines, "one/agents/agent-0/wire.jsonl")
    [event] = events()
    assert (event.exit_code, event.excerpt.strip(), event.directory) == (4, "bg", "web")
    assert (event.session, event.agent) == ("one", "agent-0")


def pi_session(repo, tool, arguments, shown, **result):
    call = {"type": "toolCall", "id": "a", "name": tool, "arguments": arguments}
    result |= {"role": "toolResult", "toolCallId": "a", "toolName": tool, "content": [{"type": "text", "text": shown}]}
    messages = [{"role": "assistant", "content": [call]}, result]
    header = {"type": "session", "id": "s", "cwd": str(repo.path)}
    return [header, *({"type": "message", "timestamp": STAMP, "message": message} for message in messages)]


@pytest.mark.parametrize(
    ("shown", "is_error", "code", "remark"),
    [
        ("Command failed\n\nno\n\nCommand exited with code 2", False, 2, ""),
        ("log\n\nCommand exited with code 2", False, 0, ""),
        ("so far\n\nCommand aborted", True, None, "interrupted"),
    ],
)
def test_pis_status_is_read_from_each_wording(shown, is_error, code, remark, load, events, repo):
    load(pi_session(repo, "bash", {"command": "make"}, shown, isError=is_error))
    assert results(events) == [("make", code, remark)]


def test_the_numbered_diff_of_an_older_pi_becomes_hunks(load, events, repo):
    shown = "    ...\n  9 a\n+10 b\n 10 \n    ...\n 40 \tc\n-41   d\n+42 e"
    load(pi_session(repo, "edit", {"path": "@cart.py"}, "Successfully replaced", details={"diff": shown}))
    change = events()[0].change
    assert (change.path, change.diff) == ("cart.py", "@@ -9,2 +9,3 @@\n a\n+b\n \n@@ -40,2 +41,2 @@\n \tc\n-  d\n+e\n")
