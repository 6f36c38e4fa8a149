"""Knows the commands that Kimi Code's agent runs, although its shell sets no marker.

There are two signs, and neither counts at a terminal. Its shell has a distinctive set of ordinary variables, which
scripts and background jobs inherit. And its hook announces each shell call, which holds even if the call clears its
variables.
"""

import os
import stat
import time
from typing import Any

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, files_in, remove_file, touch_private, write_private
from hardwon.engine.base.text import to_json
from hardwon.engine.clients.fields import folder, number, table, text
from hardwon.engine.clients.kimi.command_words import words_beside
from hardwon.engine.clients.kimi.tools import SHELL_TOOL
from hardwon.engine.clients.tails import read_object

# The client's own default. An announcement lasts no longer, since a client that is killed never takes it back.
_TIMEOUT_SECONDS = 60
_MAX_TIMEOUT_SECONDS = 600
# For how long after its last hook a job that it started may still be running.
_JOB_SECONDS = 86_400
_TURN_ENDS = ("Stop", "SessionEnd", "SessionStart")


def follow_calls(home: Home, payload: dict[str, Any]) -> None:
    """Keep up with the shell calls in flight. No text is stored, so this runs even where capture is off."""
    touch_private(home.path("kimi", "heard"))
    event, session = payload.get("hook_event_name"), digest(text(payload.get("session_id")))
    own_file = home.path("kimi", "calls", f"{session}-{digest(text(payload.get('tool_call_id')))}")
    if event == "PreToolUse":
        if payload.get("tool_name") == SHELL_TOOL:
            _announce(home, own_file, payload)
        return
    # A call that was denied or interrupted may report no end. A prompt that steers arrives while one still runs.
    is_idle = event in _TURN_ENDS or (event == "UserPromptSubmit" and not payload.get("is_steer"))
    for file in files_in(os.path.dirname(own_file)):
        call = read_object(file)
        if file == own_file:
            # A background call has only been launched when it returns.
            has_ended = event == "PostToolUseFailure" or not call.get("in_background")
        else:
            has_ended = is_idle and os.path.basename(file).startswith(session)
        if has_ended or not _is_current(call):
            remove_file(file)


def is_its_command(home: Home, subcommand: str) -> bool:
    """Whether Kimi Code's agent is running this process, which has no terminal."""
    if _has_its_variables() and (_has_its_streams() or ("OLDPWD" in os.environ and _has_recent_hook(home))):
        return True
    calls = [call for file in files_in(home.path("kimi", "calls")) if _is_current(call := read_object(file))]
    return any(digest(subcommand, key=home.key) in text(call.get("words")) for call in calls)


def _announce(home: Home, file: str, payload: dict[str, Any]) -> None:
    """Only a call that names Hardwon is announced, with its words, so that the person's jobs go on meanwhile."""
    arguments = table(payload.get("tool_input"))
    command = text(arguments.get("command"))
    if words := words_beside("hardwon", command, folder("", payload.get("cwd"), arguments.get("cwd"))):
        seconds = min(number(arguments.get("timeout")) or _TIMEOUT_SECONDS, _MAX_TIMEOUT_SECONDS)
        has_ampersand = "&" in command.replace("&&", "").replace(">&", "").replace("&>", "").replace("|&", "")
        call = {
            "until": int(time.time()) + max(seconds, _TIMEOUT_SECONDS),
            "in_background": bool(arguments.get("run_in_background")) or has_ampersand,
            "words": " ".join(digest(word, key=home.key) for word in words),
        }
        write_private(file, to_json(call).encode())


def _is_current(call: dict[str, Any]) -> bool:
    return 0 < (number(call.get("until")) or 0) - time.time() <= _MAX_TIMEOUT_SECONDS


def _has_its_variables() -> bool:
    variables = os.environ
    return variables.get("NO_COLOR") == "1" and variables.get("TERM") == "dumb" and "GIT_TERMINAL_PROMPT" in variables


def _has_its_streams() -> bool:
    """It gives a command sockets, where a shell or cron gives pipes and files."""
    for stream in (0, 1, 2):
        try:
            if stat.S_ISSOCK(os.fstat(stream).st_mode):
                return True
        except OSError:
            continue
    return False


def _has_recent_hook(home: Home) -> bool:
    try:
        return time.time() - os.path.getmtime(home.path("kimi", "heard")) < _JOB_SECONDS
    except OSError:
        return False
