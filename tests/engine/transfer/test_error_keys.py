"""An error's hash is explained from its stored line, where the excerpt of its output has lost it."""

from hardwon.engine.base.events import CommandStep, Event, RunDetail
from hardwon.engine.chains.fingerprints import hashed_error
from hardwon.engine.transfer.keys import HashExplainer
from tests.engine.toolchains.conftest import load_samples

KEY = bytes(32)


def test_every_samples_errors_are_explained_from_an_excerpt_that_only_says_where_tests_are():
    explainer, expected, explained = HashExplainer(KEY), set(), set()
    for sample in load_samples("*"):
        errors = sample.read(failed=sample.failed).errors
        event = Event("0" * 16, "command", 0)
        rerun_lines = [line for line in sample.output.split("\n") if "to rerun pass" in line]
        event.body = "\n".join([*(part for error in errors for part in (error.test_group, *error.files)), *rerun_lines])
        event.detail = RunDetail(
            [], CommandStep("", "test", "failed", ""), [hashed_error(error, KEY) for error in errors]
        )
        expected |= {("error", error.identity) for error in errors}
        explained |= set(explainer.explain(event, sample.root).values())
    assert len(expected) > 100
    assert (expected - explained, explainer.unexplained_errors) == (set(), 0)
