"""A first sync of a large repository against `git log -p`, and an idle one against starting Python."""

import os
import shutil
import sys
from pathlib import Path

from tests.bench.measure import cost_of, median, require_throwaway_home
from tests.support.isolation import BIN


def main():
    require_throwaway_home()
    vite = Path(os.environ.get("HARDWON_REPOS", os.devnull), "vite")
    if not vite.is_dir():
        print("Skipped: HARDWON_REPOS does not name a folder with a clone of vitejs/vite.")
        return
    sync = (BIN / "hardwon", "-C", vite, "sync", "--no-embed")
    log = cost_of(shutil.which("git"), "-C", vite, "log", "-p", f"--output={os.devnull}")
    first = cost_of(*sync)
    print(first.output.decode().strip())
    print(
        f"first sync, git and the keyword index included: {first.total_ms / log.total_ms:.2f}x git log -p "
        f"(target 2.5x); {first.total_ms / 1000:.1f} s against {log.total_ms / 1000:.1f} s; "
        f"{first.mib:.0f} MiB in its largest process (target 250)"
    )
    pairs = [(cost_of(*sync), cost_of(sys.executable, "-c", "pass")) for _ in range(9)]
    idle, bare = map(median, zip(*pairs, strict=True))
    print(
        f"sync with nothing new: {idle.total_ms / bare.total_ms:.1f}x python -c pass (target 12x); "
        f"{idle.total_ms:.0f} ms against {bare.total_ms:.1f} ms"
    )


if __name__ == "__main__":
    main()
