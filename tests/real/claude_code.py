"""The real Claude Code, pinned, and the steps that a scripted model can ask of it."""

import os
import shutil
from pathlib import Path

from tests.real.enclosure import free_port, run_session
from tests.real.installers import node_folder, npm_program
from tests.support.isolation import BIN, isolated_environment
from tests.support.mock_model import MAIN, SUBTASK, call

VERSION = "2.1.358"


def bash(call_id, command, **options):
    return call(call_id, "Bash", command=command, **options)


def edit(call_id, path, old, new):
    """Return two steps, since the client edits only a file that it has read."""
    return [
        call(f"{call_id}_read", "Read", file_path=str(path)),
        call(call_id, "Edit", file_path=str(path), old_string=old, new_string=new),
    ]


def delegate(call_id):
    return call(
        call_id,
        "Agent",
        description="Run the tests",
        prompt=f"{SUBTASK}: run the tests",
        subagent_type="general-purpose",
        run_in_background=False,
    )


class ClaudeCode:
    def __init__(self, home):
        self.program = npm_program("@anthropic-ai/claude-code", VERSION, "claude")
        self.settings = Path(home, ".claude", "settings.json")
        scratch = Path(home, "tmp")
        scratch.mkdir(exist_ok=True)
        folders = [self.program.parent, BIN, node_folder(), Path(shutil.which("git")).parent, os.defpath]
        self.environment = {
            **isolated_environment(home),
            "PATH": os.pathsep.join(map(str, folders)),
            "SHELL": shutil.which("bash"),
            "TMPDIR": str(scratch),
            "CLAUDE_CODE_TMPDIR": str(scratch),
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        # The hook must find its store from the registered command alone.
        del self.environment["HARDWON_HOME"]

    def run(self, cwd, *steps, subagent=(), prompt="Make the tests pass.", tools=(), flags=()):
        """Run one headless session. `tools` allows more of them, such as an MCP server's."""
        port = free_port()
        allowed = ",".join(["Bash", "Edit", "Write", "Read", "Agent", *tools])
        options = [f"--allowedTools={allowed}", "--permission-mode", "acceptEdits", *flags]
        return run_session(
            [self.program, *options, "-p", prompt],
            cwd=cwd,
            environment={**self.environment, "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}"},
            port=port,
            script={MAIN: steps, SUBTASK: subagent},
        )
