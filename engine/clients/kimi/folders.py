"""Where Kimi Code keeps its files. Those of the archived `kimi-cli` are not read."""

import os

from hardwon.engine.clients.fields import parse_object, path, text
from hardwon.engine.clients.tails import read_part

_MAX_INDEX = 16 << 20


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("KIMI_CODE_HOME") or "~/.kimi-code"))


def indexed_sessions(having: str = "") -> dict[str, str]:
    """Return the folder of each session whose line of the index holds the text `having`."""
    index = read_part(os.path.join(config_folder(), "session_index.jsonl"), _MAX_INDEX, from_end=True)
    entries = [parse_object(line) for line in index.decode("utf-8-sig", "replace").split("\n") if having in line]
    return {text(entry.get("sessionId")): path(entry["sessionDir"]) for entry in entries if entry.get("sessionDir")}


def agent_folders(session: str) -> list[str]:
    """Return the folders of a session's agents, the main one first. No payload names them."""
    try:
        agents = os.path.join(indexed_sessions(session)[session], "agents")
        return [os.path.join(agents, name) for name in sorted(os.listdir(agents), key=lambda name: name != "main")]
    except (KeyError, OSError):
        return []


def transcript_files() -> list[str]:
    from pathlib import Path

    sessions = {*Path(config_folder(), "sessions").glob("*/*"), *map(Path, indexed_sessions().values())}
    return sorted({os.path.realpath(file) for session in sessions for file in session.glob("agents/*/wire.jsonl")})
