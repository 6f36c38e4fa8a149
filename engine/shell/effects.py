"""What a step that changes something does to the working tree, told from its stored text."""

from __future__ import annotations

import posixpath

from hardwon.engine.base.patterns import pattern

_WRITERS = ("sed", "gsed", "perl", "cat", "echo", "printf", "tee", "patch", "yq")
_COPIERS = ("cp", "mv")
_DISCARDING_VERBS = ("checkout", "switch", "restore", "reset", "clean", "stash", "revert", "rm", "bisect")
_SCRATCH = ("/tmp/", "/private/tmp/", "/var/folders/", "$TMPDIR")
_BACKUP = pattern(r"(?:^|\s)(?:/tmp/\S+|\S+[.-](?:bak|orig|backup|old|save|good))\s+\S+$")
_MENDS = pattern(r"\s--(?:fix|write|apply|autocorrect)(?:-\w+)?(?:\s|$)|[:_-]fix(?:\s|$)")
_FILE_LIKE = pattern(r"^\.$|^\.{1,2}/|/$|\.[A-Za-z]\w{0,9}$|\*")


def _program(step: str) -> str:
    return step.partition(" ")[0]


def _git(step: str) -> tuple[str, list[str]]:
    """Return a git command's verb and the words after it, or an empty verb for anything else."""
    words = [word.strip("'\"") for word in step.split()]
    if words[:1] != ["git"]:
        return "", []
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in ("-C", "-c") else 1
    return "".join(words[at : at + 1]), words[at + 1 :]


def _plain(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def stashes(step: str) -> bool:
    verb, rest = _git(step)
    return verb == "stash" and _plain(rest)[:1] not in (["pop"], ["apply"], ["list"], ["show"], ["drop"], ["clear"])


def unstashes(step: str) -> bool:
    verb, rest = _git(step)
    return verb == "stash" and _plain(rest)[:1] in (["pop"], ["apply"])


def drops_stash(step: str) -> bool:
    verb, rest = _git(step)
    return verb == "stash" and _plain(rest)[:1] in (["drop"], ["clear"])


def restored_paths(step: str, directory: str) -> list[str]:
    """Return the paths, from the root, whose uncommitted changes a git command throws away. "." is all of them."""
    verb, rest = _git(step)
    if (verb == "reset" and "--hard" in rest) or verb == "clean":
        return ["."]
    if verb == "restore" or (verb == "checkout" and "--" in rest):
        paths = _plain(rest[rest.index("--") + 1 :] if "--" in rest else rest)
    else:
        paths = [word for word in _plain(rest) if verb == "checkout" and _FILE_LIKE.search(word)]
    return [posixpath.normpath(posixpath.join(directory, path)) for path in paths]


def discards_everything(step: str) -> bool:
    return "." in restored_paths(step, "") or drops_stash(step)


def switched_to(step: str) -> str:
    """Return the branch or commit that a git command checks out, or ""."""
    verb, rest = _git(step)
    if verb not in ("checkout", "switch") or restored_paths(step, ""):
        return ""
    return next(iter(_plain(rest)), "-")


def is_no_remedy(step: str) -> bool:
    """Whether a command throws work away or only moves it about, so that it must never be quoted as a fix."""
    verb, _ = _git(step)
    return verb in _DISCARDING_VERBS or restores_backup(step)


def restores_backup(step: str) -> bool:
    return _program(step) in _COPIERS and bool(_BACKUP.search(step))


def rewrites_files(step: str) -> bool:
    """Whether it may have changed the content of the project's files."""
    program, target = _program(step), step.rpartition(" ")[2]
    return program == "git" or (program in (*_WRITERS, *_COPIERS, "rm") and not target.startswith(_SCRATCH))


def edits_in_place(step: str) -> bool:
    return _program(step) in _WRITERS and rewrites_files(step)


def writes_file(step: str, path: str) -> bool:
    """Whether it is one way of making the change to `path` that a diff shows better."""
    is_writer = _program(step) in (*_WRITERS, *_COPIERS, "rm", "touch") or _git(step)[0] in ("mv", "rm", "apply")
    return is_writer and posixpath.basename(path) in step


def writes_only_named_files(step: str) -> bool:
    is_plain = _program(step) in (*_WRITERS, "touch", "chmod", "mkdir") and _program(step) != "patch"
    last = step.rpartition(" ")[2]
    return sets_up_shell(step) or (is_plain and bool(_FILE_LIKE.search(last)) and not {"*", "$", "{"} & set(last))


def removes_file(step: str, path: str) -> bool:
    is_remover = _program(step) in ("rm", "mv") or _git(step)[0] in ("rm", "mv")
    named = [word.strip("'\"").rstrip("/") for word in _plain(step.split()[1:])]
    return is_remover and any(f"/{word}/" in f"/{path}/" or word.endswith(f"/{path}") for word in named)


def sets_up_shell(step: str) -> bool:
    return step.startswith(("source ", ". ", "export ", "unset ", "ulimit "))


def mends_findings(step: str) -> bool:
    """Whether a linter is asked to rewrite what it finds, as by `ruff check --fix` or `npm run lint:fix`."""
    return bool(_MENDS.search(step))


def only_tidies(step: str) -> bool:
    """Whether it touches nothing but scratch files."""
    program, *arguments = _plain(step.split()) or [""]
    if program in ("rm", "mkdir", "touch"):
        return all(word.startswith(_SCRATCH) for word in arguments)
    return program in (*_WRITERS, *_COPIERS) and not rewrites_files(step)
