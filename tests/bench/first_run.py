"""From starting `hardwon` in a new home that has the public sessions, to reading one. The baseline is their import."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from hardwon.engine.base.home import Home
from hardwon.engine.base.locks import job_lock
from tests.bench.measure import compile_source, require_throwaway_home
from tests.console.terminal import Terminal
from tests.support.isolation import BIN

ROUNDS = 5


def fresh_home(number):
    """Return the environment of a person who has never run Hardwon. The model is left out, for the network's sake."""
    home = Path.home() / f"round{number}"
    shutil.copytree(Path(os.environ["HARDWON_DATA"], "public-transcripts"), home / ".claude" / "projects")
    (home / "hardwon").mkdir(mode=0o700)
    (home / "hardwon" / "config.toml").write_text('[models]\nembeddings = "none"\n')
    environment = {name: value for name, value in os.environ.items() if name != "HARDWON_BACKGROUND_SYNC"}
    return environment | {"HOME": str(home), "HARDWON_HOME": str(home / "hardwon")}


def first_run(environment):
    """Return the seconds until the question, until a session is being read, and until the findings."""
    began = time.perf_counter()
    with Terminal([BIN / "hardwon"], cwd=environment["HOME"], env=environment, size=(80, 24)) as terminal:
        terminal.expect("newest first")
        asked = time.perf_counter()
        terminal.send("\r\r")
        terminal.expect("Agent\x1b")
        reading = time.perf_counter()
        terminal.send("\x1b")
        terminal.expect("Imported", 120)
        found = time.perf_counter()
    # The sync that follows would slow the next round.
    time.sleep(1)
    with job_lock(Home(*[environment["HARDWON_HOME"]] * 2), "sync", wait_seconds=60):
        return asked - began, reading - began, found - began


def whole_import(environment):
    began = time.perf_counter()
    subprocess.run([BIN / "hardwon", "import", "--agents"], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def main():
    require_throwaway_home()
    if not os.environ.get("HARDWON_DATA"):
        print("Skipped: HARDWON_DATA names no folder of public sessions.")
        return
    compile_source()
    rounds = [(*first_run(fresh_home(n)), whole_import(fresh_home(n + ROUNDS))) for n in range(ROUNDS)]
    asked, reading, found, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"`import --agents` alone: {whole:.1f} s")
    print(f"The question: {asked:.1f} s. What it found: {found:.1f} s")
    print(f"Reading a session, after 2 keys: {reading:.1f} s, {reading / whole:.2f}x (target: under 0.5x)")


if __name__ == "__main__":
    main()
