"""A change to other programs' files: shown first, then made exactly as shown."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import unified_diff

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.user_files import write_file
from hardwon.hooks.setup.files import LINE, encoding_of, is_writable, read_file, remove_file
from hardwon.hooks.setup.receipts import Receipt, drop_receipt, load_receipt, save_receipt


@dataclass(frozen=True, slots=True)
class Change:
    """One file's content before and after. None means that there is no file."""

    path: str
    before: bytes | None
    after: bytes | None
    # What a later undo needs. None when nothing of ours is left in the file.
    receipt: Receipt | None = None
    # What to add by hand, should the file be read-only.
    addition: str = ""
    # A new file is for its owner alone.
    is_private: bool = False
    # Plans the same edit again, for a file that its program may rewrite while the person reads the preview.
    renew: "Callable[[], Change | None] | None" = None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "edit"

    @property
    def diff(self) -> str:
        old = "/dev/null" if self.before is None else self.path
        new = "/dev/null" if self.after is None else self.path
        lines = unified_diff(_lines(self.before), _lines(self.after), old, new)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def write(self) -> None:
        if self.after is None:
            remove_file(self.path, tuple(load_receipt(self.path).folders))
        else:
            write_file(self.path, self.after, is_private=self.is_private)


@dataclass(frozen=True, slots=True)
class Plan:
    """`changes` is empty when there is nothing to do. `warnings` are sentences for the person."""

    changes: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def diff(self) -> str:
        return "".join(change.diff for change in self.changes)

    @property
    def read_only(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if not is_writable(change.path))


def check_plan(plan: Plan) -> list[Change]:
    """Return the changes to make now. Raises unless every file can be written and is as its change expects."""
    for change in plan.read_only:
        raise HardwonError(f"{change.path} is read-only. Make the change by hand, or make it writable.")
    return [current for change in plan.changes if (current := _current(change))]


def _current(change: Change) -> Change | None:
    if read_file(change.path) == change.before:
        return change
    if change.renew is None:
        raise HardwonError(f"{change.path} changed since the preview, so it was left alone. Try again.")
    return change.renew()


def apply_plan(plan: Plan) -> None:
    for change in check_plan(plan):
        try:
            _make(change)
        except OSError as error:
            raise HardwonError(
                f"Cannot write {error.filename or change.path}: {error.strerror}. Fix that and try again."
            ) from None


def _make(change: Change) -> None:
    if change.receipt is not None:
        save_receipt(change.path, change.receipt)
    change.write()
    if change.receipt is None:
        drop_receipt(change.path)


def _lines(data: bytes | None) -> list[str]:
    return LINE.findall((data or b"").decode(encoding_of(data), "replace"))
