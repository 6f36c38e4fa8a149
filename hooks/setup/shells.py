"""Connects the person's shells, through one line at the end of each one's start-up file."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.hooks.setup.files import LINE, encoding_of, missing_folders, read_file
from hardwon.hooks.setup.launcher import home_of, is_runnable, program_of
from hardwon.hooks.setup.plan import Change, Plan
from hardwon.hooks.setup.receipts import Receipt, load_receipt
from hardwon.hooks.setup.shell_lines import SIGNATURE, command_in, loading_line
from hardwon.hooks.setup.target import Connection, Problem, Target

_TITLES = {"bash": "bash", "zsh": "zsh", "fish": "fish", "pwsh": "PowerShell"}
_BOM = "\ufeff"
# In a receipt, says that the file's last line had no line break.
_LAST_BREAK = "last line break"


class _StartupFile:
    """A file as it is now. Bytes that are not of its encoding are kept as they are."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.data = read_file(path)
        self._codec = (
            encoding_of(self.data),
            "surrogateescape" if encoding_of(self.data) == "utf-8" else "surrogatepass",
        )
        try:
            text = (self.data or b"").decode(*self._codec)
        except UnicodeDecodeError:
            raise HardwonError(f"{path} is cut-off UTF-16, so it was left untouched. Fix it and try again.") from None
        self._opening = _BOM * text.startswith(_BOM)
        self.lines: list[str] = LINE.findall(text.removeprefix(_BOM))
        self.ours = [index for index, line in enumerate(self.lines) if line.rstrip().endswith(SIGNATURE)]

    @property
    def active(self) -> list[int]:
        """Our lines that the person has not commented out."""
        return [index for index in self.ours if not self.lines[index].lstrip().startswith("#")]

    def adding(self, line: str) -> Change | None:
        """A line of ours that is there already keeps its place, which the person may have chosen."""
        ending = "\r\n" if any(old.endswith("\r\n") for old in self.lines[:1]) else "\n"
        lines, receipt = list(self.lines), load_receipt(self.path)
        if self.ours:
            kept = (self.active or self.ours)[-1]
            old = lines[kept]
            lines[kept] = old[: len(old) - len(old.lstrip())] + line + old[len(old.rstrip("\r\n")) :]
            lines = [text for index, text in enumerate(lines) if index == kept or index not in self.ours]
        else:
            is_open = bool(lines) and not lines[-1].endswith("\n")
            receipt = Receipt(self.data is None, missing_folders(self.path), {_LAST_BREAK: ending} if is_open else {})
            lines.append(ending * is_open + line + ending)
        after = self._encoded("".join(lines))
        return None if after == self.data else Change(self.path, self.data, after, receipt, line)

    def removing(self) -> Change | None:
        if not self.ours:
            return None
        receipt = load_receipt(self.path)
        text = "".join(line for index, line in enumerate(self.lines) if index not in self.ours)
        if self.ours[-1] == len(self.lines) - 1:
            text = text.removesuffix(receipt.empty.get(_LAST_BREAK, ""))
        return Change(self.path, self.data, None if receipt.created and not text else self._encoded(text))

    def _encoded(self, text: str) -> bytes:
        return (self._opening + text).encode(*self._codec)


def startup_path(shell: str) -> str:
    home = os.path.expanduser("~")
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    if shell == "bash":
        return os.path.join(home, ".bashrc")
    if shell == "zsh":
        return os.path.join(_zsh_folder(home), ".zshrc")
    if shell == "fish":
        return os.path.join(config, "fish", "config.fish")
    if sys.platform == "win32":
        import platformdirs

        return os.path.join(platformdirs.user_documents_dir(), "PowerShell", "Microsoft.PowerShell_profile.ps1")
    return os.path.join(config, "powershell", "Microsoft.PowerShell_profile.ps1")


def _zsh_folder(home: str) -> str:
    """ZDOTDIR is often set in .zshenv and not exported, so that only zsh can say."""
    folder = os.environ.get("ZDOTDIR") or home
    if b"ZDOTDIR" in (read_file(os.path.join(folder, ".zshenv")) or b""):
        with suppress(OSError, subprocess.SubprocessError):
            ask = ["zsh", "-c", r'printf "\0%s\0" "$ZDOTDIR"']
            said = subprocess.run(ask, stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout.split(b"\0")
            return os.fsdecode(b"".join(said[1:2])) or folder
    return folder


def _plan(shell: str, undo: bool, project: str | None) -> Plan:
    if project is not None:
        raise HardwonError(f"{_TITLES[shell]} has no settings for one project. Leave out --project.")
    file = _StartupFile(startup_path(shell))
    if undo:
        return Plan(tuple(filter(None, [file.removing()])))
    change = file.adding(loading_line(shell))
    if change and any(line.startswith("# SIG # Begin signature block") for line in file.lines):
        raise HardwonError(f"{file.path} is signed. Remove its signature, run setup again, and sign it anew.")
    warnings = (f"{problem.detail} {problem.remedy}" for problem in _login_shell_problems(shell))
    return Plan(tuple(filter(None, [change])), tuple(warnings))


def _connection(shell: str, root: str) -> Connection:
    file = _StartupFile(startup_path(shell))
    if not file.active:
        return Connection(is_registered=False)
    problems = list(_login_shell_problems(shell))
    command, remedy = command_in(file.lines[file.active[-1]], shell), f"Run `hardwon setup {shell} --apply`."
    program = program_of(command, "shell")
    if program and (home := home_of(command)) and os.path.realpath(home) != os.path.realpath(Home.locate().data):
        problems.append(Problem(f"The hook records to another store, in {home}.", remedy))
    if program and not is_runnable(program):
        problems.append(Problem(f"{file.path} runs {program[-1]}, which is gone.", remedy, is_fatal=True))
    return Connection(is_registered=True, problems=tuple(problems))


def _login_shell_problems(shell: str) -> Iterator[Problem]:
    """A login shell, as macOS, tmux and ssh start, reads .bashrc only where its profile says so."""
    if shell != "bash":
        return
    paths = [os.path.expanduser(f"~/{name}") for name in (".bash_profile", ".bash_login", ".profile")]
    profile = next(filter(os.path.isfile, paths), paths[0])
    if b"bashrc" not in (read_file(profile) or b""):
        yield Problem("A login shell does not read ~/.bashrc.", f"Add the line `. ~/.bashrc` to {profile}.")


def _is_installed(shell: str) -> bool:
    return shutil.which(shell) is not None


TARGETS = {
    shell: Target(
        title,
        "shell",
        partial(_is_installed, shell),
        partial(_plan, shell),
        partial(_connection, shell),
        "Open a new terminal to use it.",
    )
    for shell, title in _TITLES.items()
}
