"""Real interactive shells, typed at through a pseudo-terminal."""

import os
import re
import shutil
import time
from pathlib import Path

from hardwon.hooks.setup.plan import apply_plan
from hardwon.hooks.setup.shells import TARGETS, startup_path
from tests.console.terminal import Terminal
from tests.real.installers import conda_program

NAMES = ("bash", "old-bash", "zsh", "fish", "pwsh")
POWERSHELL = "7.6.6"
# The oldest that conda-forge has. It takes the same path through the hook as macOS's 3.2.
OLD_BASH = "4.4.18"
_FALLBACKS = {"zsh": "5.9", "fish": "3.7.1"}

# Each prompt shows its number and the status that it was given, as a theme would.
_PROMPTS = {
    "bash": "PS1='<$((++prompts)):$?> '\n",
    "zsh": "setopt prompt_subst\nprecmd() { shown=$?; (( ++prompts )) }\nPROMPT='<$prompts:$shown> '\n",
    "fish": "set -q prompts; or set -g prompts 0; set -g fish_greeting; set -g fish_autosuggestion_enabled 0\n"
    "function count_prompt --on-event fish_prompt; set -g prompts (math $prompts + 1); end\n"
    'function fish_prompt; echo -n "<$prompts:$status> "; end\n',
    "pwsh": "$global:prompts += 0; Set-PSReadLineOption -PredictionSource None\n"
    'function prompt { $shown = if ($?) { 0 } else { $LASTEXITCODE }; $global:prompts++; "<${prompts}:$shown> " }\n',
}
_ARGUMENTS = {"bash": ["-i"], "zsh": ["-i", "--no-globalrcs"], "fish": ["-i"], "pwsh": ["-NoLogo"]}
_QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "DOTNET_EnableDiagnostics": "0"}
# What a terminal answers when it is asked for the cursor's place, and for its kind.
_ANSWERS = {b"\x1b[6n": "\x1b[1;1R", b"\x1b[0c": "\x1b[?62c"}
_PROMPT = re.compile(rb"<(\d+):(\d*)>")
_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B|[=>])")


def program_of(name):
    """Return a shell's program: the machine's own where it has one, else conda-forge's."""
    if chosen := _CHOSEN.get(name):
        return chosen
    if name == "pwsh":
        return conda_program("powershell", POWERSHELL, "pwsh")
    if name == "old-bash":
        return conda_program("bash", OLD_BASH, "bash")
    return shutil.which(name) or conda_program(name, _FALLBACKS[name], name)


# Other builds to test, as in HARDWON_SHELLS=old-bash=/opt/bash-3.2/bash. Read before a test's environment is replaced.
_CHOSEN = dict(pair.split("=", 1) for pair in os.environ.get("HARDWON_SHELLS", "").split(",") if pair)


def kind_of(name):
    return name.removeprefix("old-")


def configure(name, *, before="", after="", hooked=True):
    """Write a start-up file of the person's own, run setup on it, and add what they wrote later."""
    kind = kind_of(name)
    path = Path(startup_path(kind))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{_PROMPTS[kind]}{before}\n")
    if hooked:
        apply_plan(TARGETS[kind].plan(False, None))
    path.write_text(f"{path.read_text()}{after}\n")
    # Otherwise fish starts to read every manual page, in the background.
    Path.home().joinpath(".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    Path.home().joinpath(".cache/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    return path


def wait_for_writers():
    """Wait until no hook runs for this home. A writer is forked before its shell's prompt, so none can be missed."""
    give_up, home = time.monotonic() + 60, f"\0HOME={Path.home()}\0".encode()
    while any(_is_writer(process, home) for process in Path("/proc").glob("[0-9]*")):
        assert time.monotonic() < give_up
        time.sleep(0.02)


def _is_writer(process, home):
    try:
        is_ours = home in b"\0" + (process / "environ").read_bytes() and process.name != str(os.getpid())
        return is_ours and os.readlink(process / "fd" / "1") == os.devnull
    except OSError:
        return False


class Shell(Terminal):
    has_editor = True

    def __init__(self, name, cwd, *, variables=None, through=()):
        self.kind, self.prompts, self.shown = kind_of(name), 0, None
        # Opening the terminal makes it the controlling one, which job control needs.
        claim = ["sh", "-c", 'exec "$@" <>"$(tty)"', "sh", *through]
        command = [*claim, str(program_of(name)), *_ARGUMENTS[self.kind]]
        super().__init__(command, cwd=cwd, env={**os.environ, **_QUIET, **(variables or {})}, size=(250, 50))
        self.greeting = self.await_prompt()

    def type(self, line):
        """Run a line, and return all that the terminal was sent until the next prompt."""
        self.send(f"{line}\r")
        return self.await_prompt()

    def says(self, line):
        """Run a line that prints something between two `=`, as in `=1=`, and return that."""
        return re.findall(r"=([^=\n]*)=\s*\n", self.type(line))[-1]

    def await_prompt(self):
        def newer(seen):
            return [
                (int(number), int(status or 1))
                for number, status in _PROMPT.findall(seen)
                if int(number) > self.prompts
            ]

        # Keys that arrive before PSReadLine asks where the cursor is are echoed twice.
        seen = self.until(lambda seen: newer(seen) and (self.kind != "pwsh" or self._is_reading(seen)))
        self.prompts, self.shown = newer(seen)[0]
        return _ESCAPES.sub("", seen.decode(errors="replace")).replace("\r", "")

    def _is_reading(self, seen):
        return not self.has_editor or b"\x1b[6n" in seen.rpartition(b"> ")[2]

    def until(self, is_done):
        seen, give_up = b"", time.monotonic() + 60
        while not is_done(seen):
            assert time.monotonic() < give_up, f"waited in vain after {seen[-2000:]!r}"
            seen += self.read(0.2)
        return seen

    def read(self, seconds):
        seen = super().read(seconds)
        for question, answer in _ANSWERS.items():
            if question in seen:
                self.send(answer * seen.count(question))
        return seen

    def leave(self):
        self.send("exit\r")
        self.until(lambda _: self.process.poll() is not None)
