"""Works out an error's identities again from its stored line, for an export to another machine."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from hardwon.engine.base.events import RunError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import Error
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified
from hardwon.engine.toolchains.streams import Stream

# A file, package or class, or the flags with which cargo names a target.
_GROUP = pattern(r"(?<=`)-[^`\n]{1,100}(?=`)|(?<![\w@./-])[\w@-]++(?:[./][\w@-]++)++")
_GROUP_LIMIT = 100


def restate_error(stored: RunError, excerpt: str, root: str) -> Iterator[Error]:
    """Yield each error that could have given the stored text. The stored hash tells which one did."""
    kind, text, path = stored.kind, stored.text, stored.path
    if kind == "diagnostic":
        words = text.removeprefix(f"{path}: ")
        for code, message in (("", words), words.partition(" ")[::2]):
            report = _blank_report(root)
            report.add_diagnostic(0, path, code, message)
            yield from report.errors.values()
    elif kind == "test":
        # The text leaves out where the test is, which the excerpt usually says.
        mentioned = list(dict.fromkeys(_GROUP.findall(excerpt)))[:_GROUP_LIMIT]
        for group in dict.fromkeys(["", path, *mentioned]):
            yield from _restate_test(text, group, root)
    else:
        message, _, place = text.removesuffix(")").rpartition(" (in ")
        for local, (words, where) in product((False, True), ((text, ""), (message, place))):
            report = _blank_report(root)
            report.add_error(kind, 0, words, [path], place=where, local=local)
            yield from report.errors.values()


def _restate_test(text: str, group: str, root: str) -> Iterator[Error]:
    parts = text.split(": ")
    splits = [(": ".join(parts[:at]), ": ".join(parts[at:])) for at in range(1, len(parts))]
    for name, assertion in [(text.removesuffix(" failed"), ""), *splits]:
        test = FailedTest(name, group)
        # Node's summary knows a test by its own title, without those of its suites.
        for key, summarised in ((test.key, ""), (qualified(group, test.bare_name), assertion)):
            test.summary_key = key
            report = _blank_report(root)
            report.add_test(0, test, assertion, summarised=summarised)
            yield from report.errors.values()


def _blank_report(root: str) -> Report:
    stream = Stream()
    stream.numbers.append(0)
    return Report(Reader("", needles=()), stream, "", root, "", run_failed=True)
