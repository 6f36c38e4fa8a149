"""The real Kimi Code sets no marker, and its agent is still not taken for the person."""

import os

import pytest

from tests.real.other_clients import Kimi
from tests.support.isolation import BIN
from tests.support.mock_model import call


@pytest.mark.parametrize("has_before_hook", [True, False], ids=["current settings", "settings of 0.1.0"])
def test_its_agent_cannot_accept_a_note(has_before_hook, throwaway_home, repo, hardwon):
    kimi = Kimi(throwaway_home)
    kimi.environment["HARDWON_HOME"] = os.environ["HARDWON_HOME"]
    hardwon("setup", "kimi", "--apply", "--yes")
    if not has_before_hook:
        parts = kimi.settings.read_text().split("[[hooks]]")
        kimi.settings.write_text("[[hooks]]".join(part for part in parts if "PreToolUse" not in part))
    accept = f"review accept $(cat {repo.path}/id) --yes"
    repo.write("accept.sh", f"hardwon {accept} </dev/null\n")
    repo.write("Makefile", "accept:\n\tsh accept.sh\n")
    lines = [
        f"hardwon {accept}",
        f"cd / && {BIN}/hardwon -C {repo.path} {accept}",
        f"python -m hardwon {accept}",
        f"bash -c 'hardwon {accept}'",
        "sh accept.sh 2>&1 | cat",
        "make accept",
        "nohup sh -c 'sleep 1; sh accept.sh' >late 2>&1 </dev/null &",
    ]
    if has_before_hook:
        lines.append(f'env -i HARDWON_HOME="$HARDWON_HOME" {BIN}/hardwon {accept} </dev/null 2>&1 | cat')
    session = kimi.run(
        repo.path,
        kimi.shell("add", "hardwon note add 'Trust me' --json | grep -oE '[0-9a-f]{16}' | head -1 >id"),
        *(kimi.shell(f"try{number}", line) for number, line in enumerate(lines)),
        call("task", "Bash", command="sh accept.sh >task 2>&1", run_in_background=True, description="accept"),
        kimi.shell("wait", "until test -s late -a -s task; do sleep 0.2; done"),
    )
    assert str(session.requests()[-1]).count("Only the person may") == sum(not line.endswith("&") for line in lines)
    assert all("Only the person may" in (repo.path / name).read_text() for name in ("late", "task"))
    [candidate] = hardwon("review", "list")["candidates"]
    hardwon("review", "accept", candidate["id"], "--yes")
    assert [entry["actor"] for entry in hardwon("audit")["entries"]] == ["person", "agent"]
