"""Importing the public sessions, against parsing the same lines."""

import os
import sys
import tempfile

from tests.bench.measure import cost_of, public_sessions, require_throwaway_home
from tests.support.isolation import BIN

PARSE = """
import json, pathlib, sys, time
lines = [line for file in pathlib.Path(sys.argv[1]).iterdir() for line in file.open("rb")]
began = time.process_time()
for line in lines:
    json.loads(line)
print((time.process_time() - began) * 1000)
"""


def main():
    require_throwaway_home()
    folder = public_sessions()
    imports, parses = [], []
    for _ in range(7):
        environment = os.environ | {"HARDWON_HOME": tempfile.mkdtemp(dir=os.environ["HOME"])}
        imports.append(cost_of(BIN / "hardwon", "import", folder, env=environment))
        parses.append(float(cost_of(sys.executable, "-c", PARSE, folder).output))
    # The baseline is too short for a median to be steady on shared cores, so each side gets its best run.
    cost, parse = min(imports, key=lambda cost: cost.total_ms), min(parses)
    print(
        f"import, start-up and chains included: {cost.total_ms / parse:.1f}x json.loads (target 10x); "
        f"{cost.total_ms:.0f} ms against {parse:.0f} ms; {cost.mib:.0f} MiB"
    )


if __name__ == "__main__":
    main()
