"""Puts one question to the person's own Claude Code or Codex: headless, with no tools, and off the record."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from hardwon.engine.base.text import one_line, plain, to_json
from hardwon.engine.embeddings.embedder import ModelError
from hardwon.engine.git.remotes import killed_on_exit

_FENCED = re.compile(r"(?s)```(?:json)?\s*(\{.*\})\s*```")


class AgentChat:
    program = title = login = ""
    # Hooks are switched off too, but those of an organisation's managed settings run all the same.
    environment: tuple[tuple[str, str], ...] = (("HARDWON_OFF", "1"),)

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._deadline = 0.0

    def check(self) -> str:
        """Return the path of its program. Whether it is logged in shows only when it is asked."""
        path = shutil.which(self.program)
        if path is None:
            raise ModelError(f"{self.title} is not on the PATH as `{self.program}`. Install it, or change models.chat.")
        return os.path.abspath(path)

    def ask(self, instructions: str, material: str, schema: dict[str, Any], seconds: float) -> str:
        self._deadline = time.monotonic() + seconds
        # It starts in an empty folder, so that no project's settings or instructions apply.
        with tempfile.TemporaryDirectory(prefix="hardwon-curator-", ignore_cleanup_errors=True) as folder:
            prompt = Path(folder, "instructions.txt")
            form = f"Answer with one JSON object that fits this schema, and nothing else:\n{to_json(schema)}"
            prompt.write_text(f"{instructions}\n\n{form}", encoding="utf-8")
            try:
                answer = self._answer(prompt, material)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise ModelError(
                    f"{self.title} printed something other than an answer. Update it, and try again."
                ) from None
        fenced = _FENCED.search(answer)
        return fenced[1] if fenced else answer

    def _answer(self, prompt: Path, material: str) -> str:
        raise NotImplementedError

    def _reason(self, output: str) -> str:
        """Return the cause of a failure, as the output of the run that failed gives it."""
        raise NotImplementedError

    def _run(self, folder: Path, *arguments: str, stdin: str = "") -> str:
        try:
            process = subprocess.Popen(
                [self.check(), *arguments],
                cwd=folder,
                env=os.environ | dict(self.environment),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
            with process, killed_on_exit(process):
                streams = process.communicate(stdin.encode(), timeout=max(0.1, self._deadline - time.monotonic()))
        except OSError as error:
            raise ModelError(f"Cannot run {self.title} ({error.strerror}). Install it again.") from error
        except subprocess.TimeoutExpired:
            raise ModelError(
                f"{self.title} gave no answer within the run's {self._seconds} seconds. "
                "Check that it is online and logged in, or raise curator.max_seconds."
            ) from None
        output, errors = (stream.decode(errors="replace").strip() for stream in streams)
        if process.returncode:
            reason = self._reason(output) or errors.rpartition("\n")[2] or f"exit status {process.returncode}"
            raise ModelError(
                f"{self.title} failed: {one_line(plain(reason), 200).rstrip('.')}. "
                f"Check that it is up to date, and logged in (`{self.login}`)."
            )
        return output


class ClaudeChat(AgentChat):
    program, title, login = "claude", "Claude Code", "claude auth login"
    # Otherwise "@path" in the session's text would attach that file.
    environment = (*AgentChat.environment, ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"))

    def _answer(self, prompt: Path, material: str) -> str:
        without_tools = ["--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
        options = [*without_tools, "--no-session-persistence", "--system-prompt-file", str(prompt)]
        return self._run(prompt.parent, "--print", "--output-format", "text", *options, stdin=material)

    def _reason(self, output: str) -> str:
        return output


_CODEX_FEATURES = (
    "shell_tool unified_exec shell_snapshot view_image apps plugins hooks multi_agent goals image_generation "
    "browser_use computer_use sleep_tool tool_suggest memories code_mode"
).split()
_CODEX_SETTINGS = (
    'web_search="disabled"',
    "notify=[]",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    *(f"features.{name}=false" for name in _CODEX_FEATURES),
)
# No setting takes away the tools that Codex's catalogue gives a model, such as apply_patch.
_MODEL_WITHOUT_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "tool_mode": None,
    "multi_agent_version": None,
}


class CodexChat(AgentChat):
    program, title, login = "codex", "Codex", "codex login"

    def _answer(self, prompt: Path, material: str) -> str:
        folder = prompt.parent
        models = json.loads(self._run(folder, "debug", "models"))["models"]
        catalogue = folder / "models.json"
        catalogue.write_text(json.dumps({"models": [model | _MODEL_WITHOUT_TOOLS for model in models]}))
        # Nor does one switch off all MCP servers. Those of plugins go with the plugins.
        servers = json.loads(self._run(folder, "--config", "features.plugins=false", "mcp", "list", "--json"))
        disabled = ",".join(f"{_quoted(server['name'])}={{enabled=false}}" for server in servers)
        settings = [
            *_CODEX_SETTINGS,
            f"mcp_servers={{{disabled}}}",
            f"model_catalog_json={_quoted(catalogue)}",
            f"model_instructions_file={_quoted(prompt)}",
        ]
        options = ["--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        options += [word for setting in settings for word in ("--config", setting)]
        output = self._run(folder, "exec", *options, "-", stdin=material)
        items = [json.loads(line).get("item", {}) for line in output.split("\n")]
        return str([item["text"] for item in items if item.get("type") == "agent_message"][-1])

    def _reason(self, output: str) -> str:
        return str(json.loads(output.rpartition("\n")[2])["error"]["message"]) if '"turn.failed"' in output else ""


def _quoted(value: object) -> str:
    """A JSON string is a TOML string too."""
    return json.dumps(str(value), ensure_ascii=False)


AGENT_CHATS: dict[str, type[AgentChat]] = {"claude": ClaudeChat, "codex": CodexChat}
