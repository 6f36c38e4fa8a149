import pytest

from hardwon.engine.shell.outcome import decide_outcome
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.toolchains import read
from hardwon.engine.toolchains.supported import all_readers
from tests.engine.toolchains.conftest import header_of

PREFIXES = {
    "mise": "[check] ",
    "turbo": "@shop/web:check: ",
    "pnpm": ". check: ",
    "concurrently": "[0] ",
    "compose": "api-1  | ",
    "docker build": "#8 1.204 ",
    "lerna": "@shop/web: ",
}


def test_sample_reads_as_its_header_says(sample):
    assert header_of(sample.read(failed=sample.failed)) == sample.expected


@pytest.mark.parametrize("reader", all_readers(), ids=lambda reader: reader.name)
def test_every_reader_has_a_sample_that_it_fails_unaided(reader, samples_of, monkeypatch):
    monkeypatch.setattr(read, "all_readers", lambda: (reader,))
    readings = [sample.read() for sample in samples_of(reader.name)]
    assert any(reading.verdict == "failed" or reading.stopped_early for reading in readings)


def test_fallback_speaks_only_after_a_real_failure(samples_of):
    samples = samples_of("fallback")
    assert samples
    for sample in samples:
        assert sample.read(failed=True).errors
        assert not sample.read().errors


def test_hiding_the_status_changes_no_verdict(sample):
    assert [sample.read().verdict or "none"] == sample.values("verdict")


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
def test_a_task_runners_prefix_changes_nothing(prefix, samples_of):
    def facts(reading):
        return reading.verdict, reading.passed, [(error.identity, error.line) for error in reading.errors]

    for sample in samples_of("*"):
        if not sample.values("prefixed"):
            prefixed = "".join(prefix + line + "\n" for line in sample.output.split("\n")[:-1])
            assert facts(sample.read(prefixed)) == facts(sample.read()), sample.name


@pytest.mark.parametrize("root", ["/srv/trees/other", "/Users/dev/My Projects/shop"])
def test_another_worktree_gives_the_same_identities(sample, root):
    output = sample.output.replace(sample.root, root)
    moved = read.read_output(output, root=root, directory=sample.directory)
    assert [e.identity for e in moved.errors] == [e.identity for e in sample.read().errors]


def outcome_of(sample, command, status, output):
    steps = reduce_line(command, sample.root)[1]
    return decide_outcome(
        steps, status, output, lambda failed: sample.read(output, failed=failed), benign=False
    ).outcome


def test_no_head_or_tail_turns_the_outcome_around(sample):
    (command,) = sample.values("command")
    if sample.name in ("fallback/git", "shell/cd", "shell/syntax"):
        pytest.skip("The output of a command that only looks is a quotation.")
    verdict = sample.read().verdict
    opposite = "failed" if verdict == "passed" or (verdict is None and not sample.failed) else "passed"
    lines = sample.output.splitlines(keepends=True)
    for count in range(1, len(lines) + 5):
        for program, kept in (("head", lines[:count]), ("tail", lines[-count:])):
            piped = f"({command}) 2>&1 | {program} -{count}"
            assert outcome_of(sample, piped, 0, "".join(kept).strip("\n")) != opposite, piped


def test_a_run_of_no_tests_is_no_pass_even_with_exit_status_0(samples_of):
    empty = [sample for sample in samples_of("*") if sample.values("ran no tests")]
    assert len(empty) > 25
    for sample in empty:
        command = sample.values("command")[0].partition(" 2>&1")[0]
        for line in (command, f"{command} 2>&1 | tail -50", f"{command}; echo $?"):
            assert outcome_of(sample, line, 0, sample.output + "0" * line.endswith("$?")) == "unknown", line


def test_a_pass_is_known_behind_a_pipe(samples_of):
    for sample in samples_of("*"):
        if sample.values("verdict") == ["passed"]:
            line = f"({sample.values('command')[0]}) 2>&1 | tail -100"
            assert outcome_of(sample, line, 0, sample.output) == "passed", sample.name
