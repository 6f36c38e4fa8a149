"""The one line that makes a shell load Hardwon's hook, in each shell's own words.

It only names the program, which prints the rest. So an upgrade changes no file of the person's, and
once Hardwon is uninstalled the line does nothing, in silence.
"""

import re
import shlex
import subprocess

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.launcher import hook_command

SIGNATURE = "# added by hardwon setup"
_CLIENT = "shell"
_ENV = "/usr/bin/env"
# PowerShell takes typographic quotes for quotes too.
_QUOTES = "'\u2018\u2019\u201a\u201b"
_POWERSHELL_STRING = f"'((?:[^{_QUOTES}]|[{_QUOTES}]{{2}})*)'"


def loading_line(shell: str) -> str:
    """Raises `HardwonError` for an install that no line can name."""
    words = shlex.split(hook_command(_CLIENT))
    words = words[: len(words) - words[::-1].index(_CLIENT)]
    if any(char in word for word in words for char in "\r\n"):
        raise HardwonError("The path of Hardwon or of its home has a line break in it. Rename that folder.")
    home = words.pop(0).partition("=")[2] if words[0].startswith("HARDWON_HOME=") else ""
    write = {"fish": _fish, "pwsh": _powershell}.get(shell)
    return f"{write(home, words) if write else _bourne(shell, home, words)} {SIGNATURE}"


def command_in(line: str, shell: str) -> str:
    """Return what a line of ours runs, as `sh` would spell it; empty if it has been edited past recognition."""
    if shell != "pwsh":
        found = re.match(f'(?>.*?(?:{_ENV}|__hardwon\\(\\) {{) )(.* {_CLIENT})(?:;| "\\$@")', line)
        return found[1] if found else ""
    found = re.search("; ".join(f"{name} = {_POWERSHELL_STRING}" for name in ("Program", "Arguments", "Store")), line)
    if not found:
        return ""
    program, arguments, home = (re.sub(f"([{_QUOTES}]).", r"\1", text) for text in found.groups())
    return f"{_posix(home, [program])} {arguments}"


def _posix(home: str, words: list[str]) -> str:
    return f"HARDWON_HOME={shlex.quote(home)} " * bool(home) + shlex.join(words)


def _bourne(shell: str, home: str, words: list[str]) -> str:
    load = f'__hardwon() {{ {_posix(home, words)} "$@"; }}; eval "$(__hardwon {shell} 2>/dev/null)"'
    # People also read one shell's file from another.
    return f"case ${{{shell.upper()}_VERSION:+$-}} in *i*) {load} ;; esac"


def _fish(home: str, words: list[str]) -> str:
    # fish complains of a missing program whatever is redirected, so `env` is the one to find out.
    if "=" in words[0]:
        words = ["nice", *words]  # `env` would take that path for a variable.
    quoted = [
        "'" + word.replace("\\", "\\\\").replace("'", "'\\''") + "'"
        if shlex.quote(word) != word or "%" in word
        else word
        for word in (_ENV, *[f"HARDWON_HOME={home}"] * bool(home), *words)
    ]
    return f"if status is-interactive; set -g __hardwon {' '.join(quoted)}; $__hardwon fish 2>/dev/null | source; end"


def _powershell(home: str, words: list[str]) -> str:
    def quote(text: str) -> str:
        return "'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", text) + "'"

    program, *arguments = words
    hook = f"Program = {quote(program)}; Arguments = {quote(subprocess.list2cmdline(arguments))}; Store = {quote(home)}"
    printed = f"& $__hardwonHook.Program {' '.join(map(quote, arguments))} pwsh"
    exists = "Test-Path -LiteralPath $__hardwonHook.Program"
    load = f'Invoke-Expression " $(({printed} 2>$null) -join "`n")"'
    return f"$global:__hardwonHook = @{{ {hook} }}; if ({exists}) {{ {load} }}"
