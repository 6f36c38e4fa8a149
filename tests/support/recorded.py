"""Payloads and transcripts recorded from the real Claude Code, moved to a test's own repository."""

import json

from tests.support.isolation import ROOT

_FOLDER = ROOT / "tests" / "recorded"
PAYLOADS = sorted(file.stem for file in (_FOLDER / "claude-payloads").iterdir())


def payload(number, root):
    [file] = (_FOLDER / "claude-payloads").glob(f"{number:02}-*.json")
    return json.loads(file.read_text().replace("/home/dev/shop", str(root)))


def transcript(name, root):
    return (_FOLDER / "claude-transcripts" / f"{name}.jsonl").read_text().replace("/home/dev/shop", str(root))
