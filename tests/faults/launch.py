"""Runs `hardwon` or `hardwon-hook` with a fault: `launch.py FAULTS PROGRAM ARGUMENT…`, where FAULTS is JSON.

shift    seconds that the clock is off by
steps    a file that takes the number of steps of the work
kill     the step at which the process gets SIGKILL
phase    FUNCTION, inside which steps are counted, as `module:name`

A step is an SQL statement, a stretch of one, a change to a file or the start of a program. Counting them, and
only within the work, puts a kill at the same point on any machine, and never in start-up.
"""

import functools
import importlib
import json
import os
import signal
import sys
import time
from pathlib import Path

import apsw

_OUTSIDE_SQL = ("os.rename", "os.link", "os.remove", "os.mkdir", "shutil.rmtree", "subprocess.Popen")


class Steps:
    def __init__(self, phase, kill):
        self.taken, self.kill, self.depth = [], kill, 0
        module, _, name = phase.partition(":")
        *owners, name = name.split(".")
        owner = functools.reduce(getattr, owners, importlib.import_module(module))
        setattr(owner, name, self._counting(getattr(owner, name)))
        apsw.connection_hooks.append(self._watch)
        sys.addaudithook(lambda event, _: event in _OUTSIDE_SQL and self._step("edge"))

    def _counting(self, work):
        def counted(*arguments, **options):
            self.depth += 1
            try:
                return work(*arguments, **options)
            finally:
                self.depth -= 1

        return counted

    def _watch(self, db):
        def statement(cursor, sql, bindings):
            self._step("edge" if sql.split()[:1] in (["BEGIN"], ["COMMIT"], ["VACUUM;"], ["PRAGMA"]) else "sql")
            return True

        db.exec_trace = statement
        db.set_progress_handler(lambda: self._step("sql"), 500, id=self)

    def _step(self, kind):
        if self.depth:
            if len(self.taken) == self.kill:
                os.kill(os.getpid(), signal.SIGKILL)
            self.taken.append(kind)
        return False


def main():
    faults, program = json.loads(sys.argv[1]), sys.argv[2]
    sys.argv = sys.argv[2:]
    if shift := faults.get("shift"):
        true_time = time.time_ns
        time.time_ns = lambda: true_time() + shift * 10**9
        time.time = lambda: time.time_ns() / 1e9
    steps = Steps(faults["phase"], faults.get("kill")) if "phase" in faults else None
    entry = "hardwon.console.cli.main" if program == "hardwon" else "hardwon.hooks.entry"
    try:
        importlib.import_module(entry).main()
    finally:
        if "steps" in faults:
            Path(faults["steps"]).write_text(" ".join(steps.taken))


if __name__ == "__main__":
    main()
