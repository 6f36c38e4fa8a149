"""Loads the samples: a header of `name: value` lines, a line of three dashes, then a tool's output."""

from pathlib import Path

import pytest

from hardwon.engine.toolchains.read import read_output

FOLDER = Path(__file__).parent / "samples"
ABOUT_THE_RUN = ("command", "status", "directory", "prefixed", "note")


class Sample:
    root = "/home/dev/shop"

    def __init__(self, name):
        self.name = name
        header, _, self.output = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").partition("\n---\n")
        self.fields = [tuple(line.split(": ", 1)) for line in header.split("\n")]
        self.directory = "".join(self.values("directory"))
        self.failed = self.values("status") != ["0"]

    def values(self, field):
        return [value for name, value in self.fields if name == field]

    @property
    def expected(self):
        return [(name, value) for name, value in self.fields if name not in ABOUT_THE_RUN]

    def read(self, output=None, *, failed=False):
        output = self.output if output is None else output
        return read_output(output, root=self.root, directory=self.directory, failed=failed)


def header_of(reading):
    """What a sample's header says about its reading, as pairs of a field and a value."""
    fields = [("verdict", reading.verdict or "none")]
    for error in reading.errors:
        facts = [error.kind, *(["routine"] if error.routine else []), *(error.files or filter(None, [error.path]))]
        fields.append(("error", f"[{' '.join(facts)}] {error.text}"))
        if error.kind == "test":
            fields.append(("test", f"{error.subjects[0]} | {error.test_name} | {error.test_group}".rstrip()))
    fields += [("passed", name) for name in reading.passed]
    fields += [("skipped", name) for name in reading.skipped]
    if reading.counts:
        fields.append(("counts", ", ".join(f"{number} {name}" for name, number in vars(reading.counts).items())))
    if reading.lists_every_error is not None:
        fields.append(("lists every error", "yes" if reading.lists_every_error else "no"))
    if reading.ran_no_tests:
        fields.append(("ran no tests", "yes"))
    if reading.stopped_early:
        fields.append(("stopped early", "yes"))
    return fields


def load_samples(reader):
    return [Sample(f"{path.parent.name}/{path.stem}") for path in sorted(FOLDER.glob(f"{reader}/*.txt"))]


def pytest_generate_tests(metafunc):
    if "sample" in metafunc.fixturenames:
        metafunc.parametrize("sample", load_samples("*"), ids=lambda sample: sample.name)


@pytest.fixture
def sample_named():
    return Sample


@pytest.fixture
def samples_of():
    return load_samples
