"""Hostile text: how the CPU time of every regular expression and scanner grows with four times as much of it.

`python -m tests.bench.hostile WORD…` measures only those whose name holds a word.
It is a search and no proof, and it drives only some of the patterns that are built at run time.
"""

import gc
import signal
import sys
import time

from hardwon.engine.toolchains import report
from hardwon.engine.toolchains.read import read_output
from hardwon.engine.toolchains.streams import LINE_LIMIT
from hardwon.engine.toolchains.supported import all_readers
from tests.bench.expressions import Expression, expressions, fragments
from tests.bench.measure import require_throwaway_home
from tests.fuzz.samples import error_outputs

# Linear time gives 4, and quadratic 16.
LIMIT = 8
_TRIAL = 2_000
_SMALL = 12_000
_TIMEOUT_SECONDS = 1.5
# Below this, the clock and the caches say more than the work does.
_FLOOR_SECONDS = 0.0005


def _give_up(*_):
    raise TimeoutError


def seconds(run, text, timeout=_TIMEOUT_SECONDS):
    signal.setitimer(signal.ITIMER_VIRTUAL, timeout)
    started = time.thread_time()
    try:
        run(text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - started


def spelled(shape, size):
    """A shape is an opening, then pieces that are each repeated. Nothing matches what ends it."""
    opening, *pieces = shape
    return opening + "".join(piece * (size // len(pieces) // len(piece)) for piece in pieces) + "\x01"


def growth(run, shapes, small=_SMALL, trial=_TRIAL, always=()):
    """Return the worst ratio, its shape and its time at the greater size. Only the slowest shapes get that far."""
    tried = []
    for shape in shapes:
        tried.append((seconds(run, spelled(shape, trial)), shape))
        if sum(cost for cost, _ in tried[-20:]) > _TIMEOUT_SECONDS:
            break
    worst = (0, 0, ())
    for shape in [*(shape for _, shape in sorted(tried)[:-4:-1]), *always]:
        gc.collect(0)
        worst = max(worst, (*_ratio(run, shape, small), shape), key=lambda found: found[0])
        if worst[0] > LIMIT:
            break
    return worst


def _ratio(run, shape, small):
    less = more = float("inf")
    for _ in range(3):
        if (less := min(less, seconds(run, spelled(shape, small)))) < _TIMEOUT_SECONDS:
            more = min(more, seconds(run, spelled(shape, 4 * small), max(_TIMEOUT_SECONDS, 2 * LIMIT * less)))
        if more == float("inf"):
            return more, more
        if (ratio := more / max(less, _FLOOR_SECONDS)) <= 5:
            break
    return ratio, more


def reader_expressions():
    """The error readers compile theirs as they go, so the samples bring out those that the table does not list."""
    for output in error_outputs():
        read_output(output, failed=True)
    fields = ("failed", "passed", "started", "stopped", "no_tests", "passed_names", "summary", "error_count")
    rows = [source for r in all_readers() for source in (*(getattr(r, name) for name in fields), *r.errors) if source]
    sources = dict.fromkeys([*(f"(?m)\\n(?:{source})" for source in rows), *report._patterns])
    sources |= dict.fromkeys(reader.routine for reader in all_readers() if reader.routine)
    return [
        Expression(f"engine.toolchains {s[:60]}", s, 0, "search" if s.startswith("(?m)") else "match") for s in sources
    ]


def measure_expression(one):
    run, shapes = one.runner(), fragments(one.source, one.flags)
    if not one.place.startswith("engine.toolchains"):
        return growth(run, shapes)
    # These see no line longer than the limit, so they get many lines of a quarter of it, and of all of it.
    lines = [shape for shape in shapes if "\n" in "".join(shape[1:])] if one.source.startswith("(?m)") else []
    within = [shape for shape in shapes if "\n" not in "".join(shape[1:])]
    along = growth(lambda text: [run(text) for _ in range(10)], within, LINE_LIMIT // 4, LINE_LIMIT // 2)
    return max(along, growth(run, lines), key=lambda found: found[0])


def main(words):
    from tests.bench.scanners import scanners

    require_throwaway_home()
    signal.signal(signal.SIGVTALRM, _give_up)
    found, built = expressions()
    gc.disable()  # Its passes over everything that is alive would be taken for the scanner's own work.
    groups = {
        "regular expressions": {one.place: lambda one=one: measure_expression(one) for one in found},
        "readers' expressions": {
            f"{one.place} #{n}": lambda one=one: measure_expression(one) for n, one in enumerate(reader_expressions())
        },
        "scanners": {
            f"scanner {name}": lambda s=s: growth(s.run, s.shapes, s.small, _TRIAL // 4, s.always)
            for name, s in scanners().items()
        },
    }
    for title, group in groups.items():
        results = {name: measure() for name, measure in group.items() if not words or any(w in name for w in words)}
        if not results:
            continue
        ranked = sorted(results.items(), key=lambda item: -item[1][0])
        over = sum(ratio > LIMIT for ratio, _, _ in results.values())
        print(f"{len(results)} {title}: {over} take over {LIMIT} times as long for 4 times the text", flush=True)
        for name, (ratio, cost, shape) in ranked[: max(3, over)]:
            print(f"  {ratio:5.1f}x {cost * 1000:7.1f} ms  {name}  {shape!r:.110}", flush=True)
    print(f"Built from a value as they run, and driven only through a scanner if at all: {', '.join(built)}")


if __name__ == "__main__":
    main(sys.argv[1:])
