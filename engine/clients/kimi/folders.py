"""Where Kimi Code keeps its files."""

import os


def config_folder() -> str:
    """Return the folder of the person's settings and transcripts, which need not exist."""
    return os.path.abspath(os.path.expanduser(os.environ.get("KIMI_CODE_HOME") or "~/.kimi-code"))


def agent_folders(session: str) -> list[str]:
    """Return the folders of a session's agents, the main one first. No payload names them."""
    sessions = os.path.join(config_folder(), "sessions")
    for workspace in _names(sessions) if session and os.path.basename(session) == session else ():
        agents = os.path.join(sessions, workspace, session, "agents")
        if names := _names(agents):
            return [os.path.join(agents, name) for name in sorted(names, key=lambda name: name != "main")]
    return []


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []
