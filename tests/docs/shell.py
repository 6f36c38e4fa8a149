"""Runs a page's shell examples in bash on a terminal, answering as its reader would, and compares what they print.

In shown output, a line of `...` stands for any lines, and a date for any date. A short id or commit hash stands for
the one that is really printed in its place, and the page's later commands get that one.
"""

import re
import time

from hardwon.engine.base.text import plain
from tests.console.terminal import Terminal
from tests.docs.sample import SECRET

# tests/test_packaging.py runs this one, since it takes a package index.
INSTALL = "uv tool install ."
_ID = r"\b[0-9a-f]{7,8}\b"
_DATE = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d)?)?"
# The first that ends the output is answered. The model is declined, since no test may download it unasked.
_ANSWERS = {"Fetch it? [y/N]: ": "n", "[y/N]: ": "y", "[Y/n]: ": "y", "(hidden): ": SECRET}
_FULL_SCREEN = "\x1b[?1049h"
# What the console must show, each with the key that is then pressed.
_LOOK_AND_QUIT = (("Sessions", "\x11"),)
_TIMEOUT_SECONDS = 60


def examples(language, text):
    """Return each command of a block, with the output that the page shows for it, or None."""
    if language == "sh":
        return [(line, None) for line in text.splitlines() if line.strip()]
    assert text.startswith("$ ")
    return [
        (command, shown) for command, _, shown in (part.partition("\n") for part in re.split(r"(?m)^\$ ", text)[1:])
    ]


class Reader:
    def __init__(self, folder, environment, keys=_LOOK_AND_QUIT):
        self._folder, self._environment, self._keys = folder, environment, keys
        self._real_ids = {}

    def follow(self, command, shown):
        if command.partition("#")[0].strip() == INSTALL:
            return
        printed = self._run(re.sub(_ID, lambda shown_id: self._real_ids[shown_id[0]], command))
        if shown is not None:
            self.compare(shown, printed)

    def compare(self, shown, printed):
        match = re.fullmatch("".join(map(self._pattern, shown.splitlines())), printed)
        assert match, f"The page shows:\n{shown}\nHardwon printed:\n{printed}"
        self._real_ids |= {name.removeprefix("id_"): real for name, real in match.groupdict().items()}

    def _pattern(self, line):
        if line == "...":
            return r"(?:.*\n)*?"
        return "".join(map(self._piece, re.split(f"({_ID}|{_DATE})", line))) + r" *\n"

    def _piece(self, text):
        if re.fullmatch(_ID, text):
            return self._real_ids.get(text) or f"(?P<id_{text}>{_ID})"
        return _DATE if re.fullmatch(_DATE, text) else re.escape(text)

    def _run(self, command):
        bash = ["bash", "-e", "-o", "pipefail", "-c", command]
        with Terminal(bash, cwd=self._folder, env=self._environment) as terminal:
            printed = _answer_until_done(terminal, self._keys)
            assert terminal.finish() == 0, f"`{command}` failed:\n{printed}"
        return plain(printed.replace("\r\n", "\n"))


def _answer_until_done(terminal, keys):
    printed, give_up = b"", time.monotonic() + _TIMEOUT_SECONDS
    while (more := terminal.read(0.5)) or terminal.process.poll() is None:
        printed += more
        text = printed.decode(errors="replace")
        assert time.monotonic() < give_up, f"It waits after:\n{text[-2000:]}"
        if _FULL_SCREEN in text:
            for shown, key in keys:
                terminal.expect(shown)
                terminal.send(key)
            return ""
        if more and (question := next(filter(text.endswith, _ANSWERS), None)):
            terminal.send(_ANSWERS[question] + "\n")
    return printed.decode()
