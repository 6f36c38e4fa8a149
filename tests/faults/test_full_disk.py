"""With no room left, hooks stay silent, commands say why, nothing is lost, and all works again once there is room."""

import contextlib
import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from hardwon.engine.store.spool import read_drops
from tests.faults.processes import command
from tests.faults.stores import assert_whole, destroy, leave_transcripts, picture
from tests.support.cli import ask
from tests.support.disk import on_disk
from tests.support.recorded import payload

_WANTS_MOUNT = os.environ.get("HARDWON_FAULT_DISK") != "limit"
_OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]


class SmallDisk:
    """A tmpfs over the home, which only the processes that are started through `run` can see."""

    def __init__(self, home, spare):
        self.home, self.spare = home, spare
        script = 'mount -t tmpfs -o size=4m small "$1" && cp -a "$2/." "$1" && echo && exec cat'
        shutil.copytree(home, spare)
        pipe = subprocess.PIPE
        self.keeper = subprocess.Popen([*_OWN_MOUNTS, "sh", "-c", script, "sh", home, spare], stdin=pipe, stdout=pipe)
        assert self.keeper.stdout.readline()
        self.inside = Path(f"/proc/{self.keeper.pid}/root{home}")

    def run(self, line, cwd, **options):
        enter = ["nsenter", f"--target={self.keeper.pid}", "--user", "--mount", "--preserve-credentials"]
        return subprocess.run([*enter, "env", "-C", cwd, *line], capture_output=True, timeout=60, **options)

    def fill(self, leaving):
        with open(self.inside / "ballast", "wb", buffering=0) as ballast:
            with contextlib.suppress(OSError):
                while True:
                    ballast.write(bytes(4096))
            ballast.truncate(ballast.tell() - leaving)

    def make_room(self):
        (self.inside / "ballast").unlink()

    def close(self):
        shutil.rmtree(self.spare)
        shutil.copytree(self.inside, self.spare)
        self.keeper.communicate()
        shutil.rmtree(self.home)
        shutil.move(self.spare, self.home)


class SizeLimit:
    """Where no mount is allowed. No file may grow past the limit."""

    limit = resource.RLIM_INFINITY

    def run(self, line, cwd, **options):
        def restrict():
            resource.setrlimit(resource.RLIMIT_FSIZE, (self.limit, self.limit))

        return subprocess.run(line, cwd=cwd, capture_output=True, timeout=60, preexec_fn=restrict, **options)

    def fill(self, leaving):
        self.limit = max(leaving, 200)

    def make_room(self):
        self.limit = resource.RLIM_INFINITY

    def close(self):
        pass


@pytest.fixture
def small_disk(store, tmp_path):
    tried = [*_OWN_MOUNTS, "mount", "-t", "tmpfs", "small", tmp_path]
    may_try = _WANTS_MOUNT and shutil.which("unshare") and shutil.which("nsenter")
    may_mount = may_try and subprocess.run(tried, capture_output=True).returncode == 0
    return lambda: contextlib.closing(SmallDisk(store.home.data, tmp_path / "spare") if may_mount else SizeLimit())


def call(disk, repo, number):
    sent = payload(8, repo.path) | {
        "tool_use_id": f"toolu_{number:024}",
        "tool_input": {"command": f"echo call {number}"},
    }
    done = disk.run(command("hardwon-hook", "claude"), repo.path, input=json.dumps(sent).encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def assert_says_why(done):
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1), done.stderr.decode()
    assert b"Free some space" in done.stderr or b"free space" in done.stderr


@pytest.mark.parametrize("leaving", [0, 48 << 10], ids=["not a byte", "room to begin"])
def test_a_full_disk_loses_nothing_that_was_stored(filled, repo, store, small_disk, leaving):
    before = picture()
    leave_transcripts(repo, 2)
    with small_disk() as disk:
        call(disk, repo, 0)
        disk.fill(leaving)
        for number in range(1, 7):
            call(disk, repo, number)
        for words in (["note", "add", "Long " * 700], ["sync", "--no-embed"], ["forget", "step-17", "--yes"]):
            assert_says_why(disk.run(command("hardwon", *words), repo.path))
        examined = disk.run(command("hardwon", "doctor"), repo.path)
        assert b"Traceback" not in examined.stderr
        disk.make_room()
        call(disk, repo, 7)
    ask(repo, "status")
    assert_whole()
    after = picture()
    assert all(before[name] <= after[name] for name in before)
    stored = [event for event in after["events"] if event[3].startswith("echo call")]
    assert len(stored) + len(read_drops(store.home)) == 8
    assert ask(repo, "sync", "--no-embed")["added"]
    assert ask(repo, "forget", "step-17", "--yes")["erased"]


def test_a_forget_with_no_room_to_purge_says_so_and_is_finished_later(filled, repo, store, small_disk):
    with small_disk() as disk:
        disk.fill(260 << 10)
        done = disk.run(command("hardwon", "forget", "step-17", "--yes"), repo.path)
        assert_says_why(done)
        assert b"old bytes are still on disk" in done.stderr
        disk.make_room()
    assert "step-17" not in str(ask(repo, "log", "--limit", "0"))
    assert on_disk(store.home.data, ["step-17"]) == []


def test_a_recovery_with_no_room_changes_nothing(filled, repo, small_disk):
    before = picture()
    destroy([1])
    with small_disk() as disk:
        disk.fill(300 << 10)
        assert_says_why(disk.run(command("hardwon", "recover", "--yes"), repo.path))
        disk.make_room()
        assert disk.run(command("hardwon", "recover", "--yes"), repo.path).returncode == 0
    assert picture() == before
