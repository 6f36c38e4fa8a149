"""`python -m tests.bench [NAME…]` runs the benchmarks, each in a throwaway home."""

import os
import subprocess
import sys
import tempfile

from tests.support.isolation import DATA, ROOT, isolated_environment

NAMES = ("hooks", "importing", "syncing", "replay", "console", "mcp", "forget", "searching", "vectors")

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(NAMES)}.")
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        environment = isolated_environment(home) | ({"HARDWON_DATA": os.path.abspath(DATA)} if DATA else {})
        if repos := os.environ.get("HARDWON_REPOS"):
            environment["HARDWON_REPOS"] = os.path.abspath(repos)
        subprocess.run([sys.executable, "-m", f"tests.bench.{name}"], cwd=ROOT, env=environment, check=True)
