"""Compares a command that failed with a near one that then worked, and keeps the difference that mattered."""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.git.place import is_within
from hardwon.engine.recipes.advice import Advice, Shape, as_typed, without_timeout
from hardwon.engine.recipes.invocations import ELSEWHERE, Invocation
from hardwon.engine.shell.checks import read_check
from hardwon.engine.shell.roles import CHECKS, program_name, runs_tasks, unwrap

_MAX_LAUNCH = 8
_SUBCOMMAND = pattern(r"[a-z][a-z:_-]*$")
_PATH_SETTING = pattern(r"""(?:(?:export )?PATH=|source |\. )["']?([^"' ]+)["']?$""")
_OF_THIS_MACHINE = ("/", "~/", "$HOME/", "$PATH", "${PATH}")
_OF_NO_MACHINE = pattern(r"^/(?:private/)?(?:tmp|var/folders)/|node_modules|venv")


def compare(failed: Invocation, worked: Invocation, root: str) -> Advice | None:
    """Return None unless the two are one job, done in two ways. `root` is that of their worktree."""
    if failed.pipe or worked.pipe:
        return _compare_piped(failed, worked)
    is_moved = failed.directory != worked.directory
    # A command that failed in a subfolder was most often left there by an earlier `cd`.
    if is_moved and (failed.directory or worked.directory == ELSEWHERE or os.path.isabs(worked.directory)):
        return None
    if failed.refusal and failed.refusal.is_missing and (found := _found_elsewhere(failed, worked, root)):
        return found
    # Behind a wrapper that is not known, a command's role is not known either.
    is_wrapped = "run" in (failed.role, worked.role) and "probe" not in (failed.role, worked.role)
    if failed.role != worked.role and not (failed.refusal and is_wrapped):
        return None
    if not (failed.refusal or _does_the_same_job(failed, worked)):
        return None
    old, new = (one.words if failed.refusal else without_timeout(one.words) for one in (failed, worked))
    if failed.refusal and old[failed.refusal.word][:1] == "-":
        is_same_job = failed.role == worked.role == "probe" and _operands(old)[1:] == _operands(new)[1:] != []
        return _other_flags(failed, worked, old, new) or (_other_program(failed, worked) if is_same_job else None)
    if old[0] != new[0] or is_moved or not set(worked.setup) <= set(failed.setup):
        return _other_launch(failed, worked, old, new)
    if failed.refusal:
        return _other_launch(failed, worked, old, new) or _other_task(failed, worked)
    return _other_flags(failed, worked, old, new) or _other_launch(failed, worked, old, new)


def _does_the_same_job(failed: Invocation, worked: Invocation) -> bool:
    """With no complaint to go by, a command that passed may only have done less."""
    if failed.role not in CHECKS:
        has_operands = set(_operands(unwrap(failed.words))[1:]) <= set(worked.words)
        is_same_program = failed.program in (worked.program, *worked.words[:3])
        return has_operands and is_same_program and failed.role != "probe"
    old, new = read_check(failed.text, ""), read_check(worked.text, "")
    skipped = [one.event.run.counts.skipped if one.event.run.counts else 0 for one in (failed, worked)]
    skips_more = skipped[1] > skipped[0] and failed.event.run.counts is not None
    return old.tool == new.tool and new.includes(old) and old.options <= new.options and not (new.mends or skips_more)


def _found_elsewhere(failed: Invocation, worked: Invocation, root: str) -> Advice | None:
    """The program was off the PATH, and then ran by its path, under a launcher, or after the PATH was set."""
    name = failed.words[failed.refusal.word] if failed.refusal else ""
    at = len(worked.words) - len(unwrap(worked.words))
    found = program_name(worked.words[at]) if at < len(worked.words) else ""
    is_twin = found in (program_name(name), f"g{name}", f"{name}3") and _operands(failed.words)[1:2] == [
        *_operands(worked.words[at:])[1:2]
    ]
    launch, setup = worked.words[: at + 1], [step for step in worked.setup if step not in failed.setup]
    if not (found == name or is_twin) or (launch == [name] and not setup) or failed.directory != worked.directory:
        return None
    is_general = all(_names_only_this_machine(part, root) for part in (*setup, *launch[:-1]))
    is_general &= "/" not in launch[-1] or _is_of_this_machine(launch[-1], root)
    return Advice(
        slip=Shape((name,), lacking=tuple(setup)),
        cure=Shape(tuple(launch), having=tuple(setup)),
        command=" && ".join([*setup, as_typed(launch)]),
        instead_of=name,
        was_refused=True,
        is_about_machine=is_general,
    )


def _names_only_this_machine(setting: str, root: str) -> bool:
    found = _PATH_SETTING.match(setting)
    return found is not None and all(_is_of_this_machine(folder, root) for folder in found[1].split(":"))


def _is_of_this_machine(path: str, root: str) -> bool:
    full = os.path.expanduser(path.replace("$HOME", "~", 1))
    names_project = is_within(full, root) or os.path.basename(root) in path.split("/")
    return path.startswith(_OF_THIS_MACHINE) and not (names_project or _OF_NO_MACHINE.search(path))


def _other_launch(failed: Invocation, worked: Invocation, old: list[str], new: list[str]) -> Advice | None:
    """A wrapper, a variable, a launcher or a directory differs, and the rest is the same."""
    anchor = _first_shared(old, new)
    if anchor is None:
        return None
    before, after = anchor
    setup = [step for step in worked.setup if step not in failed.setup]
    directory = worked.directory if worked.directory != failed.directory else ""
    refusal = failed.refusal
    is_launched_alike = old[:before] == new[:after] and not (setup or directory)
    # What the complaint named is still there, in the same place, or it lay beyond the launch.
    if is_launched_alike or (refusal and refusal.word > before and not directory):
        return None
    is_program_replaced = bool(refusal and refusal.is_missing and after)
    shared = 0 if is_program_replaced else 1 if refusal and not directory else len(command_head(old[before:]))
    wrong, right = old[: before + shared], new[: after + shared]
    return Advice(
        slip=Shape(
            tuple(wrong[: refusal.word + 1] if refusal and refusal.is_missing else wrong),
            lacking=tuple(setup),
            directory=None if refusal and not directory else failed.directory,
        ),
        cure=Shape(tuple(right), having=tuple(setup), directory=directory or None),
        command=" && ".join([*setup, as_typed(right)]),
        directory=directory or ("" if refusal else failed.directory),
        instead_of=as_typed(wrong),
        was_refused=refusal is not None,
    )


def _first_shared(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Return the earliest positions from which two commands go on alike, flags apart."""
    starts = [(i, j) for i in range(min(len(old), _MAX_LAUNCH)) for j in range(min(len(new), _MAX_LAUNCH))]
    for i, j in sorted(starts, key=sum):
        old_rest, new_rest = _operands(old[i:]), _operands(new[j:])
        is_runner = len(new_rest) == 1 or read_check(as_typed(new[j:]), "").tool == new[j]
        # A test runner may be given other tests, or none.
        if old[i] == new[j] and old[i][:1] != "-" and (old_rest[:3] == new_rest[:3] or (is_runner and not i)):
            return i, j
    return None


def _other_flags(failed: Invocation, worked: Invocation, old: list[str], new: list[str]) -> Advice | None:
    head = command_head(old)
    if tuple(new[: len(head)]) != head:
        return None
    removed, added = [word for word in old if word not in new], [word for word in new if word not in old]
    if failed.refusal is None:
        return _added_flags(failed, worked, head, removed, added)
    at = failed.refusal.word
    flag = old[at].partition("=")[0]
    if flag[:1] != "-" or old[at] not in removed:
        return None
    # Anything else that was dropped would make it another job.
    if not failed.pipe and set(_operands(removed)) - set(old[at + 1 : at + 2]):
        return None
    is_utility = failed.role in ("probe", "change") and "/" not in old[0] and unwrap(old) == old
    flags = [word.partition("=")[0] for word in added if word[:1] == "-"]
    return Advice(
        slip=Shape(head, having=(flag,)),
        cure=Shape(head, having=tuple(flags), lacking=(flag,)),
        command=as_typed([*head, *(flags if is_utility else added if flags else ())]),
        instead_of=as_typed([*head, flag]),
        was_refused=True,
        is_about_machine=is_utility and (old[0] in ("git", "gh") or not runs_tasks(old[0])),
    )


def _added_flags(
    failed: Invocation, worked: Invocation, head: tuple[str, ...], removed: list[str], added: list[str]
) -> Advice | None:
    if {*added, *removed} == {""}:
        # BSD's `sed -i` needs an empty word after it, and GNU's takes that for the script.
        with_word = worked.words if added else failed.words
        flag = with_word[with_word.index("") - 1]
        plain, padded = Shape(head, (flag,), ("",)), Shape(head, (flag, ""))
        slip, cure = (plain, padded) if added else (padded, plain)
        texts = (as_typed([*head, *shape.having]) for shape in (cure, slip))
        return Advice(slip, cure, next(texts), instead_of=next(texts), was_refused=True, is_about_machine=True)
    if failed.role in CHECKS:
        old, new = read_check(failed.text, ""), read_check(worked.text, "")
        options = {word for option in new.options - old.options for word in option.split()}
        added = [word for word in added if word in options or word.partition("=")[0] in options]
    elif removed:
        return None
    if not added or added[0][:1] != "-":
        return None
    # A flag that one target needs, such as a build tag, may be wrong for the others.
    targets = (
        tuple(word for word in _operands(failed.words[len(head) :]) if "/" in word) if failed.could_not_run else ()
    )
    return Advice(
        slip=Shape(head, having=targets, lacking=(added[0].partition("=")[0],), directory=failed.directory),
        cure=Shape(head, having=(added[0].partition("=")[0],)),
        command=as_typed([*head, *added, *targets]),
        directory=failed.directory,
        instead_of=as_typed([*head, *targets]),
    )


def _other_task(failed: Invocation, worked: Invocation) -> Advice | None:
    """A task or a subcommand does not exist, and one of the same kind does."""
    at = failed.refusal.word if failed.refusal else 0
    old, new = failed.words[: at + 1], worked.words[: at + 1]
    if not at or old[:-1] != new[:-1] or len(new) <= at or old[-1] == new[-1] or "-" in (old[-1][0], new[-1][:1]):
        return None
    if worked.role not in CHECKS or failed.role not in (worked.role, "run"):
        return None
    slip, cure = Shape(tuple(old), directory=failed.directory), Shape(tuple(new))
    return Advice(slip, cure, as_typed(new), failed.directory, instead_of=as_typed(old), was_refused=True)


def _compare_piped(failed: Invocation, worked: Invocation) -> Advice | None:
    if failed.refusal is None or failed.pipe != worked.pipe or failed.words == worked.words:
        return None
    if failed.words[0] == worked.words[0]:
        return _other_flags(failed, worked, failed.words, worked.words)
    return _other_program(failed, worked)


def _other_program(failed: Invocation, worked: Invocation) -> Advice | None:
    """Another utility took its place, in the same pipe or on the same files."""
    if failed.refusal is None or failed.program == worked.program:
        return None
    word, flags = failed.words[failed.refusal.word], [word for word in worked.words if word[:1] == "-"]
    if not (failed.refusal.is_missing or word[:1] == "-") or worked.program in ("head", "tail", "grep"):
        return None
    having = () if failed.refusal.is_missing else (word.partition("=")[0],)
    right = [worked.words[0], *(flag.partition("=")[0] for flag in flags)]
    return Advice(
        slip=Shape((failed.words[0],), having),
        cure=Shape((right[0],), tuple(right[1:])),
        command=as_typed(right),
        instead_of=as_typed([failed.words[0], *having]),
        was_refused=True,
        is_about_machine="/" not in failed.words[0] + right[0],
    )


def command_head(words: list[str]) -> tuple[str, ...]:
    """Return a command up to its program and that one's subcommands: `uv run pytest`, `go test`, `npm run lint`."""
    end = len(words) - len(unwrap(words)) + 1
    if end > len(words):
        return tuple(words)
    program = program_name(words[end - 1])
    if runs_tasks(program) or program in ("git", "gh"):
        for _ in range(2 if program == "gh" or words[end : end + 1] == ["run"] else 1):
            end += end < len(words) and bool(_SUBCOMMAND.match(words[end]))
    elif program in ("python", "node", "bash", "sh", "ruby") and words[end : end + 1] and words[end][0] != "-":
        end += 1
    return tuple(words[:end])


def _operands(words: list[str]) -> list[str]:
    return [word for word in words if word and word[0] != "-"]
