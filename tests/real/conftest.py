import json
import subprocess

import pytest

from tests.real.enclosure import can_cut_network
from tests.support.isolation import BIN


def pytest_terminal_summary(terminalreporter):
    if can_cut_network():
        terminalreporter.write_line("The clients ran in a network namespace with only loopback.")
    else:
        terminalreporter.write_line(
            "The clients' network was NOT cut off: this machine does not allow `unshare --net`. "
            "Only their settings kept them on loopback.",
            yellow=True,
        )


@pytest.fixture
def hardwon(repo):
    """Run a command in the repository as the person, and return its JSON."""

    def run(*arguments):
        command = [BIN / "hardwon", *arguments, "--json"]
        done = subprocess.run(command, cwd=repo.path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
