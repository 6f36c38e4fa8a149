"""Sharing 5,000 notes with one changed, against git's own pull and push of the same change."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.store.store import Store
from tests.bench.measure import cost_of, median, require_throwaway_home
from tests.engine.sharing.machines import SHOP, Hub
from tests.engine.sharing.test_quarantine import CLAIMS
from tests.support.isolation import BIN
from tests.support.repos import Repo

NOTES = 5_000
ROUNDS = 11


def draft(number, version=0):
    body = "\n".join(CLAIMS[(number + line) % len(CLAIMS)] for line in range(4))
    return Draft(f"Claim {number}, version {version}", body, tags=("bench",), paths=(f"src/part{number % 50}.py",))


def main():
    require_throwaway_home()
    folder, git = Path(os.environ["HOME"]), shutil.which("git")
    shop, hub = Repo.create(folder / "shop", SHOP), Hub(folder / "notes.git")
    store, person = Store(Home.locate()), Caller.at(str(shop.path))
    with store.writing():
        notes = [add_note(store, person, draft(number)).id for number in range(NOTES)]
    second = os.environ | {"HARDWON_HOME": str(folder / "second")}

    def hardwon(*arguments, env=None):
        return cost_of(BIN / "hardwon", "-C", shop.path, *arguments, env=env)

    def share(count, expected, env=None):
        cost = hardwon("share", "--yes", "--json", env=env)
        assert json.loads(cost.output)[count] == expected, cost.output
        return cost

    for env in (None, second):
        hardwon("share", "add", "hub", hub.path, "--personal", "--yes", env=env)
    first_push, first_pull = share("pushed", NOTES), share("pulled", NOTES, second)
    # git gets a remote of its own with the same history, so that neither pulls the other's changes.
    subprocess.run([git, "clone", "-q", "--bare", "--no-local", hub.path, folder / "plain.git"], check=True)
    plain = Repo(folder / "plain")
    subprocess.run([git, "clone", "-q", "--no-local", folder / "plain.git", plain.path], check=True)
    time.sleep(1)  # git reads a file again while it is as new as the index.
    rounds = []
    for version in range(1, ROUNDS + 1):
        edit_note(store, person, notes[version], draft(version, version))
        name = f"notes/{notes[version]}.md"
        plain.write(name, plain.read(name).replace("version 0", f"version {version}"))
        plain.commit("Edit 1 note")
        bare = cost_of(shutil.which("sh"), "-c", "git pull -q && git push -q", cwd=plain.path)
        rounds.append((share("pushed", 1), share("pulled", 1, second), bare, hardwon("audit", "--limit", "1")))
    push, pull, bare, start = (cost.total_ms for cost in map(median, zip(*rounds, strict=True)))
    for name, cost in (("sent", push), ("received", pull)):
        print(
            f"one of {NOTES:,} notes {name}: {(cost - start) / bare:.2f}x git pull and push, plus start-up "
            f"(target 3x); {cost:.0f} ms of CPU against {bare:.0f} ms"
        )
    print(f"start-up, as `audit --limit 1`: {start:.0f} ms")
    for name, cost in (("push", first_push), ("pull", first_pull)):
        print(f"first {name} of all {NOTES:,}: {cost.total_ms / 1000:.1f} s of CPU, {cost.mib:.0f} MiB")


if __name__ == "__main__":
    main()
