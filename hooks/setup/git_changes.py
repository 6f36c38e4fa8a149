"""Adds our lines to one of git's hooks, whatever is there already, and takes them out again."""

import os
from dataclasses import dataclass

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.user_files import write_file
from hardwon.hooks.setup import git_scripts
from hardwon.hooks.setup.files import missing_folders, read_file
from hardwon.hooks.setup.plan import Change
from hardwon.hooks.setup.receipts import Receipt

_EXECUTABLE = 0o755


def text_of(path: str) -> str | None:
    """A hook may be in any encoding, or none, and every byte must come back."""
    data = read_file(path)
    return None if data is None else data.decode("utf-8", "surrogateescape")


def _data(text: str | None) -> bytes | None:
    return None if text is None else text.encode("utf-8", "surrogateescape")


def edit(path: str, before: str | None, after: str | None, addition: str = "") -> Change:
    receipt = Receipt(created=True, folders=missing_folders(path)) if before is None else None
    return Change(path, _data(before), _data(after), receipt, addition)


@dataclass(frozen=True, slots=True)
class _NewHook(Change):
    def write(self) -> None:
        Change.write(self)
        os.chmod(self.path, _EXECUTABLE)


@dataclass(frozen=True, slots=True)
class _Move(Change):
    """Renames `source` to `path`, which keeps a link and a mode. `successor` then takes its place."""

    source: str = ""
    successor: bytes | None = None

    @property
    def action(self) -> str:
        return "rename"

    @property
    def diff(self) -> str:
        created = Change(self.source, None, self.successor).diff
        return f"rename from {self.source}\nrename to {self.path}\n{created}"

    def write(self) -> None:
        os.replace(self.source, self.path)
        if self.successor is not None:
            try:
                write_file(self.source, self.successor)
                os.chmod(self.source, _EXECUTABLE)
            except OSError:
                os.replace(self.path, self.source)
                raise


def adding(path: str, hook: str, *, is_sourced: bool, in_working_tree: bool) -> Change:
    """`is_sourced` says that a manager gives the file to the shell, whatever its mode and first line."""
    text, lines = text_of(path), git_scripts.call(hook)
    if not os.path.lexists(path):
        receipt = Receipt(created=True, folders=missing_folders(path))
        return _NewHook(path, None, _data(git_scripts.SHEBANG + git_scripts.block(lines, in_new_file=True)), receipt)
    # A link leads to a file that others use, and a hook that is switched off must stay so.
    if text is not None and (
        is_sourced or (git_scripts.is_shell(text) and is_active(path) and not os.path.islink(path))
    ):
        return edit(path, text, git_scripts.inserted(git_scripts.removed(text) or "", lines), git_scripts.block(lines))
    if os.path.lexists(aside := path + git_scripts.ASIDE):
        raise HardwonError(f"{aside} is in the way, from an earlier setup. Remove it if {path} has replaced it.")
    runner = git_scripts.runner(os.path.basename(path), in_working_tree=in_working_tree)
    return _Move(
        aside, None, None, source=path, successor=_data(git_scripts.SHEBANG + git_scripts.block(lines) + runner)
    )


def removing(path: str) -> Change | None:
    text = text_of(path) if os.path.isfile(path) else None
    if text is None or not git_scripts.has_block(text):
        return None
    rest = git_scripts.removed(text)
    # Another tool may have renamed the file since.
    for name in dict.fromkeys((os.path.basename(path), os.path.basename(path).partition(".")[0])):
        aside = os.path.join(os.path.dirname(path), name + git_scripts.ASIDE)
        runners = [git_scripts.SHEBANG + git_scripts.runner(name, in_working_tree=inside) for inside in (False, True)]
        if rest in runners and os.path.lexists(aside):
            return _Move(path, _data(text), None, source=aside)
    return edit(path, text, rest)


def is_active(path: str) -> bool:
    return os.access(path, os.X_OK)
