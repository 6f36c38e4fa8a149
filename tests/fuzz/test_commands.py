"""Shell reduction and error reading."""

import os
import shlex
import subprocess

from hypothesis import strategies as st

from hardwon.engine.base.text import plain
from hardwon.engine.shell.outcome import decide_outcome
from hardwon.engine.shell.parse import parse_line
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.toolchains.read import read_output
from hardwon.engine.toolchains.report import ERROR_LIMIT, NAME_LIMIT
from hardwon.engine.toolchains.supported import all_readers
from tests.fuzz.making import holds, lines, mutants, texts
from tests.fuzz.samples import COMMANDS, error_outputs

WORDS = tuple(f"{word} " for command in COMMANDS for word in command.split())
ANY_LINE = mutants(COMMANDS, *WORDS) | texts(*WORDS)
NEEDLES = tuple(needle for reader in all_readers() for needle in reader.needles)
ANY_OUTPUT = mutants(error_outputs(), *NEEDLES) | mutants(error_outputs()) | texts(*NEEDLES)


def summary(reading):
    return reading.verdict, [(error.identity, error.text, error.line) for error in reading.errors], reading.passed


@holds(line=ANY_LINE, status=st.sampled_from([0, 1, 2, None]), output=ANY_OUTPUT, moved=st.booleans(), examples=80)
def test_any_line_has_steps_in_absolute_folders_and_an_outcome_that_its_status_allows(line, status, output, moved):
    start, steps = reduce_line(line, "/shop/web", directory_is_after_cd=moved)
    assert steps and all(os.path.isabs(folder) for folder in (start, *(step.directory for step in steps)))
    assert not any("\0" in step.directory for step in steps)
    found = decide_outcome(
        steps, status, plain(output), lambda failed: read_output(plain(output), failed=failed), benign=False
    )
    assert len(found.steps) == len(steps) and found.blame in (None, *range(len(steps)))
    assert found.outcome in {None: ["unknown"], 2: ["failed"]}.get(status, ["passed", "failed", "unknown"])
    assert (status, found.outcome, found.basis) != (0, "failed", "exit")


@holds(words=st.lists(lines, max_size=5))
def test_an_execution_is_the_same_however_it_is_quoted_and_filtered(words):
    doubled = ['"' + "".join("\\" + c if c in '"\\$`' else c for c in word) + '"' for word in words]
    [plainly] = reduce_line(shlex.join(["pytest", *words, "-q"]), "/shop/web")[1]
    [dressed] = reduce_line(f"cd web &&  pytest  {' '.join(doubled)} -q 2>&1 | tail -5", "/shop")[1]
    assert (dressed.identity, dressed.directory, dressed.words) == (plainly.identity, "/shop/web", plainly.words)
    assert plainly.words == ["pytest", *words, "-q"]


@holds(
    parts=st.lists(st.sampled_from(["a", " ", "\\ ", "''", "'b \\'", '"c\\" d"', '"\\e"', "\\\\", "f#"])), examples=8
)
def test_words_are_split_as_bash_splits_them(parts):
    line = "printf '%s\\0' first " + "".join(parts)
    printed = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=True).stdout
    assert parse_line(line)[0].commands[0].words[2:] == printed.split("\0")[:-1]


@holds(output=ANY_OUTPUT, failed=st.booleans(), examples=160)
def test_any_output_gives_a_few_distinct_errors_of_one_line_that_lie_within_it(output, failed):
    text = plain(output)
    reading = read_output(text, root="/home/dev/shop", failed=failed)
    assert len({error.identity for error in reading.errors}) == len(reading.errors) <= ERROR_LIMIT
    assert len(reading.passed) <= NAME_LIMIT
    assert failed or not reading.errors or reading.verdict == "failed"
    for error in reading.errors:
        assert 0 <= error.line <= text.count("\n") and len(error.text) <= 240 and "\n" not in error.text


@holds(output=mutants(error_outputs()).map(plain))
def test_colour_and_crlf_change_no_reading(output):
    dressed = "\r\n".join(f"\x1b[1;31m{line}\x1b[0m" for line in output.split("\n"))
    assert summary(read_output(plain(dressed), failed=True)) == summary(read_output(output, failed=True))
