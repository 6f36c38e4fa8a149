"""Which tests a command line chose to run."""

from __future__ import annotations

_BY_NAME = frozenset("-run -k -t -g --grep --filter --tests -Dtest --testNamePattern --test-name-pattern".split())
_OTHERWISE = frozenset("-skip -short -m --deselect --lf --last-failed --exact".split())


def runs_test(command: str, name: str) -> bool:
    """Whether `command` surely runs the test called `name`, given that it runs its file or package."""
    words = command.replace("'", " ").replace('"', " ").replace("=", " ").split()
    if words[:1] and words[0].rpartition("/")[2].startswith("python") and "-m" in words:
        words.remove("-m")
    if "not" in words or not _OTHERWISE.isdisjoint(words):
        return False
    chosen = [value for flag, value in zip(words, words[1:], strict=False) if flag in _BY_NAME]  # noqa: RUF007
    chosen += [word.rpartition("::")[2] for word in words if "::" in word]
    return not chosen or any(_selects(choice, name) for value in chosen for choice in value.split("|"))


def _selects(choice: str, name: str) -> bool:
    bare = choice.strip("^$()")
    return bool(bare) and (name.partition("/")[0].endswith(bare) if choice.endswith("$") else bare in name)
