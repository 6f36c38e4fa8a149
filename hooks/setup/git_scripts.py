"""The text of git's hooks.

A hook gets a few lines that name no path, since it may be committed or shared by many repositories. They run a
script in the clone's own git folder, and do nothing in a clone that has none.
"""

import re

from hardwon.engine.base.calls import COMMIT_STOPPED

SCRIPT = "hardwon-hook"
SHEBANG = "#!/bin/sh\n"
ASIDE = ".before-hardwon"

_OPEN, _CLOSE = "# >>> hardwon >>>", "# <<< hardwon <<<"
# The file is ours until someone adds to it. Other tools rename hooks, which a receipt would not follow.
_OWN = " (made by `hardwon setup git`)"
_BLOCK = re.compile(rf"(?ms)^{_OPEN}((?:(?!^{_OPEN}).)*?)^{_CLOSE}(\r?\n)?")
_SHELL = re.compile(r"#!.*[/ ](ba|da|z|k|mk|a)?sh(\.exe)?(\s.*)?")
# Up to version 8, husky's first line runs the whole script again.
_HUSKY_START = re.compile(r"(?m)^(\.|source) .*/_/husky\.sh.*\n?")
_FIND = f'hardwon_hook="$(git rev-parse --git-common-dir)/{SCRIPT}"'
# A status of its own, so that no accident to the script can stop a commit.
_STOP = 75
_COMMAND = re.compile(r'(?m)^said=\$\(echo "\$1" \| (.*)\)$')


def script(command: str) -> str:
    return (
        f"{SHEBANG}# Git's hooks run this with their own name. `hardwon setup git --undo` removes it.\n"
        f'said=$(echo "$1" | {command})\n'
        """[ -z "$said" ] || printf '%s\\n' "$said" >&2\n"""
        f'case $said in "{COMMIT_STOPPED}"*) exit {_STOP} ;; esac\n'
    )


def command_in(text: str) -> str:
    found = _COMMAND.search(text)
    return found[1] if found else ""


def call(hook: str) -> str:
    stop = f" || [ $? != {_STOP} ] || exit 1" if hook == "pre-commit" else " || true"
    return f'{_FIND}\n[ ! -f "$hardwon_hook" ] || sh "$hardwon_hook" {hook}{stop}\n'


def block(lines: str, *, in_new_file: bool = False) -> str:
    return f"{_OPEN}{_OWN * in_new_file}\n{lines}{_CLOSE}\n"


def calls(text: str, hook: str) -> bool:
    return any(f'"$hardwon_hook" {hook}' in found[1] for found in _BLOCK.finditer(text))


def has_block(text: str) -> bool:
    return _BLOCK.search(text) is not None


def is_shell(text: str) -> bool:
    """Git gives the shell a script that names no interpreter."""
    first = text.partition("\n")[0]
    return "\0" not in text and (_SHELL.fullmatch(first) is not None or not first.startswith(("#!", "\ufeff")))


def inserted(text: str, lines: str) -> str:
    """Put `lines` first, since the rest may `exec` or `exit`."""
    start = _HUSKY_START.search(text) or re.match(r"\ufeff?#!.*\n?", text)
    at = start.end() if start else 0
    return appended(text[:at], lines) + text[at:]


def appended(text: str, lines: str) -> str:
    # A file with no final line break keeps none, which is how its removal knows.
    return text + block(lines) if text.endswith("\n") or not text else f"{text}\n{block(lines)[:-1]}"


def removed(text: str) -> str | None:
    """Return the text without our lines, or None if the file is there only for them."""
    blocks = list(_BLOCK.finditer(text))
    is_ours = any(found[1].startswith(_OWN) for found in blocks)
    ends_in_block = bool(blocks) and blocks[-1].end() == len(text) and not blocks[-1][2]
    text = _BLOCK.sub("", text).removesuffix("\n" * ends_in_block)
    return None if is_ours and text in ("", SHEBANG) else text


def runner(name: str, *, in_working_tree: bool) -> str:
    """Return the lines that run the hook `name`, which was moved aside."""
    start = (
        "# The hook that was here before.\n"
        'here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)\n'
        f'former="$here/{name}{ASIDE}"\n'
        '[ -x "$former" ] || exit 0\n'
    )
    if in_working_tree:
        return f'{start}exec "$former" "$@"\n'
    return (
        f"{start}# It may go by its own name, or look for files around it, so it runs in a likeness of this folder.\n"
        'like=$(mktemp -d "$here.XXXXXX" 2>/dev/null) || exec "$former" "$@"\n'
        """trap 'rm -rf "$like"' EXIT\n"""
        "trap 'exit 130' HUP INT TERM\n"
        f'ln -s "$here"/* "$like" && rm -f "$like/{name}" && cp -Pp "$former" "$like/{name}" || exit\n'
        f'"$like/{name}" "$@"\n'
    )
