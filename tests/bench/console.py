"""The console as a whole process on a pseudo-terminal, against a bare Textual app on the same one.

`python -m tests.bench.console [EVENTS]`. Memory and CPU are read from /proc, so this needs Linux.
"""

import multiprocessing
import os
import random
import statistics
import sys
import time
from pathlib import Path

from hardwon.engine.base.calls import Origin, ShellCall, Turn
from hardwon.engine.base.clock import now
from hardwon.engine.base.home import Home
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.sessions.browsing import AT_WORK
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from tests.bench.measure import compile_source, require_throwaway_home
from tests.bench.worlds import OLDEST, SIZES, sentences, world
from tests.console.terminal import Terminal
from tests.support.isolation import BIN

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    presses = 0
    def compose(self):
        yield Static("make smoke")
    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(str(self.presses))
Bare().run()
"""
UP, DOWN, PAGE_DOWN, ENTER = "\x1b[A", "\x1b[B", "\x1b[6~", "\r"
LONG_TURNS = 5000


def cpu_seconds(terminal):
    tasks = Path(f"/proc/{terminal.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def memory_mib(terminal):
    return int(Path(f"/proc/{terminal.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def timed(terminal, keys, text):
    """Return the milliseconds from a key to the painting of `text`."""
    terminal.drain(0.12)
    began = time.perf_counter()
    terminal.send(keys)
    terminal.expect(text)
    return (time.perf_counter() - began) * 1000


def spread(samples):
    return f"median {statistics.median(samples):.0f} ms, p95 {statistics.quantiles(samples, n=20)[-1]:.0f} ms"


def first_frames(console, bare):
    times = {console: [], bare: []}
    for _ in range(7):
        for start, samples in times.items():
            began = time.perf_counter()
            with start() as terminal:
                terminal.expect("make smoke")
                samples.append((time.perf_counter() - began, cpu_seconds(terminal)))
    for index, name in enumerate(("wall", "CPU")):
        ours, theirs = (statistics.median(sample[index] for sample in samples) for samples in times.values())
        print(f"first rows, {name}: {ours:.2f} s, bare {theirs:.2f} s, {ours / theirs:.2f}x (target 2x)")


def idle(terminal):
    terminal.drain(5)
    before = cpu_seconds(terminal)
    terminal.drain(10)
    return (cpu_seconds(terminal) - before) * 10


def report(store, root, name):
    origin = Origin("claude", "bench", now(), root, call_id=os.urandom(8).hex())
    Recorder(store).record(ShellCall(origin, f"echo {name}", 0, duration_ms=5))


def arrivals(terminal, store, root):
    samples = []
    for number in range(40):
        terminal.drain(0.1 + number % 7 / 100)
        began = time.perf_counter()
        report(store, root, name := f"arrival-{os.urandom(4).hex()}")
        terminal.expect(name)
        samples.append((time.perf_counter() - began) * 1000)
    print(f"event recorded to shown: {spread(samples)} (target 200)")


def write_steadily(home, root, seconds):
    store, began = Store(Home(home)), time.monotonic()
    for number in range(200 * seconds):
        time.sleep(max(0, began + number / 200 - time.monotonic()))
        report(store, root, f"flood-{number}")


def flood(terminal, store, root, seconds=60):
    writer = multiprocessing.get_context("spawn").Process(target=write_steadily, args=(store.home.data, root, seconds))
    began, samples, memory = time.monotonic(), [], []
    writer.start()
    while writer.is_alive():
        terminal.drain(0.4)
        samples.append(timed(terminal, UP, "paused"))
        terminal.send("G")
        memory.append(memory_mib(terminal))
    rate = 200 * seconds / (time.monotonic() - began)
    print(f"key under {rate:.0f} events a second: {spread(samples)} (target p95 50)")
    print(f"memory after a sixth of that: {memory[len(memory) // 6]:.0f} MiB; at its end: {memory[-1]:.0f} MiB")


def write_long_session(store, root):
    """It ends now, and has a call after every other answer."""
    recorder, generator, began = Recorder(store), random.Random(0), now() - (LONG_TURNS - 1) * 1000
    session = os.urandom(8).hex()
    with store.writing():
        for number in range(LONG_TURNS):
            origin = Origin(
                "claude", session, began + number * 1000, root, call_id=f"{session}-turn-{number}", live=False
            )
            lines = generator.choices(sentences(), k=8 if number % 2 else 1)
            text = f"Turn-{number}: " + "\n- ".join(lines) if number else "make smoke, and mend whatever fails"
            recorder.record(Turn(origin, text, by_person=not number % 2))
            if number % 4 == 1:
                call = origin.copy_with(at=origin.at + 1, call_id=f"{session}-call-{number}")
                recorder.record(ShellCall(call, f"grep -rn word{number} src", 0))
    index_new_events(store)


def reading(terminal):
    terminal.expect("Turn-1")
    terminal.drain(2)
    opened = []
    for _ in range(20):
        terminal.send(DOWN)
        terminal.drain(0.3)
        opened.append(timed(terminal, UP, "Turn-1"))
    print(f"Sessions, from a row to the text of its {LONG_TURNS:,} turns: {spread(opened)}")
    entered = []
    for _ in range(20):
        entered.append(timed(terminal, ENTER, "┃"))
        terminal.drain(0.2)
        terminal.send("h")
        terminal.drain(0.2)
    print(f"enter the reader: {spread(entered)} (target p95 50)")
    terminal.send(ENTER)
    terminal.drain(1)
    print(f"reader, down a row: {spread([timed(terminal, DOWN, '>') for _ in range(100)])} (target p95 50)")
    print(f"reader, down a page: {spread([timed(terminal, PAGE_DOWN, 'Turn-') for _ in range(40)])} (target p95 50)")
    print(f"jump to the last turn: {timed(terminal, 'G', f'Turn-{LONG_TURNS - 1}'):.0f} ms (target 200)")
    print(f"find a turn far off: {timed(terminal, '/turn-2500', 'match 1 of 1'):.0f} ms")
    print(f"memory: {memory_mib(terminal):.0f} MiB (target 80)")


def measure(store, root, environment):
    def console():
        return Terminal([BIN / "hardwon"], cwd=root, env=environment)

    def bare():
        return Terminal([sys.executable, "-c", BARE], cwd=root, env=environment)

    write_long_session(store, root)
    # The console opens on it once it no longer counts as at work.
    time.sleep(AT_WORK.total_seconds())
    print("Opening on Sessions")
    first_frames(console, bare)
    with console() as terminal:
        reading(terminal)
    report(store, root, "make smoke")
    print("Opening on Live")
    first_frames(console, bare)
    with bare() as terminal:
        terminal.expect("make smoke")
        keys = spread([timed(terminal, UP, str(number)) for number in range(1, 41)])
        print(f"bare app: key {keys}; {memory_mib(terminal):.0f} MiB; idle CPU {idle(terminal):.2f}%")
    with console() as terminal:
        terminal.expect("make smoke")
        print(f"idle CPU: {idle(terminal):.2f}% (target 1)")
        arrivals(terminal, store, root)
        print(f"Live, up a row: {spread([timed(terminal, UP, '>') for _ in range(100)])} (target p95 50)")
        print(f"jump to the oldest event: {timed(terminal, 'g', OLDEST):.0f} ms (target 200)")
        print(f"Live, down a page: {spread([timed(terminal, PAGE_DOWN, 'src') for _ in range(40)])}")
        terminal.send("G")
        print(f"filter for the oldest event, with count: {timed(terminal, f'/{OLDEST}', ' 1 of '):.0f} ms")
        terminal.send("\x1b")
        terminal.drain(0.5)
        print(f"first visit to Chains: {timed(terminal, '3', 'resolved'):.0f} ms")
        terminal.drain(1)
        print(f"Chains, down a row: {spread([timed(terminal, DOWN, f' {n} of ') for n in range(2, 62)])}")
        print(f"first visit to Health: {timed(terminal, '8', 'Store'):.0f} ms")
        terminal.drain(5)
        print(f"memory: {memory_mib(terminal):.0f} MiB (target 80)")
        terminal.send("2")
        print(f"all projects: {timed(terminal, 'P', 'all projects'):.0f} ms")
        flood(terminal, store, root)


def main(events=SIZES[-1]):
    require_throwaway_home()
    compile_source()
    made = world(events)
    store, root = Store(made.home), str(made.repo.path)
    print(f"{events:,} events, on a 120x40 terminal")
    measure(store, root, made.environment)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
