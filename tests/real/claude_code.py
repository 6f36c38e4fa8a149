"""The real Claude Code, pinned, and the steps that a scripted model can ask of it."""

import json
import subprocess

from tests.real.client import Client
from tests.real.enclosure import without_network
from tests.support.mock_model import SUBTASK, call


def bash(call_id, command, **options):
    return call(call_id, "Bash", command=command, **options)


def edit(call_id, path, old, new):
    """Return two steps, since the client edits only a file that it has read."""
    return [
        call(f"{call_id}_read", "Read", file_path=str(path)),
        call(call_id, "Edit", file_path=str(path), old_string=old, new_string=new),
    ]


def delegate(call_id, task="run the tests", kind="general-purpose"):
    return call(
        call_id,
        "Agent",
        description=task,
        prompt=f"{SUBTASK}: {task}",
        subagent_type=kind,
        run_in_background=False,
    )


class ClaudeCode(Client):
    name, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"
    shell, edit = staticmethod(bash), staticmethod(edit)

    def __init__(self, home):
        super().__init__(home)
        self.settings = self.home / ".claude" / "settings.json"
        self.environment |= {
            "CLAUDE_CODE_TMPDIR": str(self.scratch),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def skip_dialogs(self, folder):
        """Answer what an interactive or background session would first ask."""
        file = self.home / ".claude.json"
        answers = {
            "hasCompletedOnboarding": True,
            "projects": {str(folder): {"hasTrustDialogAccepted": True}},
            "customApiKeyResponses": {"approved": ["dummy"]},
        }
        file.write_text(json.dumps(json.loads(file.read_text()) | answers))

    def stop_daemon(self):
        """End this home's daemon, and its background sessions."""
        command = without_network([self.program, "daemon", "stop", "--any"])
        subprocess.run(command, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)

    def arguments(self, prompt, resume):
        allowed = "--allowedTools=Bash,Edit,Write,Read,Agent,Skill,mcp__hardwon,mcp__plugin_hardwon_hardwon"
        return [allowed, "--permission-mode", "acceptEdits", *(["--continue"] if resume else []), "-p", prompt]
