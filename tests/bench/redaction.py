"""What redaction misses and what it damages: on the written samples, and on the public sessions.

`python -m tests.bench.redaction -v` also prints each line of those sessions that it alters.
"""

import sys
import time
from collections import Counter

from hardwon.engine.base.calls import EditCall, ShellCall, Turn
from hardwon.engine.base.text import plain
from hardwon.engine.clients.registry import transcript_format
from hardwon.engine.privacy.secrets import redact
from hardwon.engine.sync.transcript_files import transcripts_in
from tests.bench.measure import public_sessions, require_throwaway_home
from tests.support.secrets import samples

SEEDS = 20


def report_samples(secrets_file, ordinary_file):
    secrets = [sample for seed in range(SEEDS) for sample in samples(secrets_file, seed)]
    stored = sum(any(value in redact(one.text, **one.origin) for value in one.secrets) for one in secrets)
    print(
        f"{secrets_file}: {stored / len(secrets):.1%} stored, of {len(secrets) // SEEDS} forms with {SEEDS} values each"
    )
    ordinary = samples(ordinary_file)
    altered = sum(redact(one.text, **one.origin) != one.text for one in ordinary)
    print(f"{ordinary_file}: {altered} of {len(ordinary)} altered")


def public_texts(folder):
    """Yield the kind of each text, the text, and where it is from."""
    for transcript in transcripts_in(str(folder), Counter(), ()):
        form = transcript_format(transcript.client)
        reader = form.TranscriptReader(transcript.path, transcript.opening, Counter(), with_turns=True)
        with open(transcript.path, "rb") as file:
            calls = [call for line in file for call in reader.read(line, 0)]
        for call in calls:
            if isinstance(call, ShellCall):
                yield "commands", call.command, {}
                yield "outputs", call.output, {"command": call.command}
            elif isinstance(call, Turn):
                yield "turns", call.text, {}
            elif isinstance(call, EditCall):
                lines = "\n".join(line[1:] for line in call.diff.split("\n"))
                yield "edits", lines or call.after or "", {"code": True, "path": call.file}


def report_public(folder):
    seen, altered, seconds, size = Counter(), Counter(), 0, 0
    for kind, text, origin in public_texts(folder):
        text, began = plain(text), time.process_time()
        masked = redact(text, **origin)
        seconds += time.process_time() - began
        size += len(text)
        seen[kind] += bool(text)
        altered[kind] += masked != text
        for before, after in zip(text.split("\n"), masked.split("\n"), strict=True):
            if before != after and "-v" in sys.argv:
                print(f"{kind}: {before[:300]}\n{' ' * len(kind)}  {after[:300]}")
    print(
        "Public sessions, altered: " + "; ".join(f"{altered[kind]} of {seen[kind]:,} {kind}" for kind in sorted(seen))
    )
    print(f"{seconds / seen.total() * 1e6:.0f} µs a text, {size / seconds / 1e6:.1f} MB/s")


def main():
    require_throwaway_home()
    report_samples("secrets", "ordinary")
    report_samples("later_secrets", "later_ordinary")
    report_public(public_sessions().parent)


if __name__ == "__main__":
    main()
