"""Importing one huge transcript: its memory, and whether its time grows with its size alone."""

import base64
import json
import os
import random
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from hardwon.engine.base.calls import EditCall
from hardwon.engine.base.clock import now
from tests.bench.measure import cost_of, require_throwaway_home
from tests.bench.stores import session_calls
from tests.bench.worlds import sentences
from tests.support.isolation import BIN
from tests.support.repos import Repo

MEGABYTES = (100, 1000)


def write_transcript(file, root, megabytes):
    """One Claude Code session. Beside each call is 8 KB of talk or of a file that was read; now and then, an image."""
    generator = random.Random(0)

    def write(role, at, block, **more):
        stamp = datetime.fromtimestamp(at / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"type": role, "uuid": f"{generator.getrandbits(128):032x}", "timestamp": stamp, "cwd": root}
        record |= {"sessionId": "one", "gitBranch": "main", "message": {"role": role, "content": [block]}, **more}
        file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def exchange(at, call_id, tool, arguments, content, response):
        write("assistant", at, {"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        write(
            "user", at + 1, {"type": "tool_result", "tool_use_id": call_id, "content": content}, toolUseResult=response
        )

    number, calls = 0, 0
    while file.tell() < megabytes * 1e6:
        for call in session_calls(number := number + 1, root, now() - 30 * 86_400_000 + number * 210_000):
            at, call_id, calls = call.origin.at, call.origin.call_id, calls + 1
            prose = "\n".join(generator.choices(sentences(), k=70))
            exchange(at - 9, f"{call_id}_read", "Read", {"file_path": f"{root}/notes.md"}, prose, {"content": prose})
            if isinstance(call, EditCall):
                arguments = {"file_path": f"{root}/{call.file}", "content": call.after}
                exchange(at, call_id, "Write", arguments, "Done", {"content": call.after, "originalFile": call.before})
            else:
                exchange(at, call_id, "Bash", {"command": call.command}, call.output, {"stdout": call.output})
        if number % 50 == 0:
            image = {"type": "base64", "data": base64.b64encode(generator.randbytes(4_000_000)).decode()}
            write("user", at, {"type": "image", "source": image})
    return calls


def main():
    require_throwaway_home()
    root, rates = str(Repo.create(Path.home() / "shop").path), []
    for megabytes in MEGABYTES:
        with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
            with open(Path(folder, "session.jsonl"), "w") as file:
                calls = write_transcript(file, root, megabytes)
            environment = os.environ | {"HARDWON_HOME": os.path.join(folder, "home")}
            cost = cost_of(BIN / "hardwon", "import", file.name, "--json", env=environment)
        assert sum(json.loads(cost.output)["added"].values()) == calls
        rates.append(cost.total_ms / megabytes)
        print(f"{megabytes:,} MB, {calls:,} calls: {cost.total_ms / 1000:.1f} s; {cost.mib:.0f} MiB (target 150)")
    print(f"time for each byte, the larger over the smaller: {rates[1] / rates[0]:.2f}x (target: about 1)")


if __name__ == "__main__":
    main()
