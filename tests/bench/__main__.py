"""`python -m tests.bench [NAME…]` runs the benchmarks, each in a throwaway home."""

import os
import subprocess
import sys
import tempfile

from tests.support.isolation import DATA, ROOT, isolated_environment

NAMES = (
    "scale console first_run health hooks server waiting shells importing one_session transcript syncing commands "
    "replay curating mcp forget searching listing_sessions finding_sessions vectors sharing retention "
    "redaction hostile why notes prompts languages"
).split()

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from: {', '.join(NAMES)}.")
with tempfile.TemporaryDirectory() as stores:
    folders = {
        "HARDWON_DATA": DATA,
        "HARDWON_REPOS": os.environ.get("HARDWON_REPOS"),
        "HARDWON_STORES": os.environ.get("HARDWON_STORES") or stores,
    }
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory() as home:
            environment = isolated_environment(home) | {key: os.path.abspath(at) for key, at in folders.items() if at}
            subprocess.run([sys.executable, "-m", f"tests.bench.{name}"], cwd=ROOT, env=environment, check=True)
