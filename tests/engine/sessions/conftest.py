import json
import os
from types import SimpleNamespace

import pytest

from hardwon.engine.memories.records import to_datetime
from tests.support.cli import ask


class Transcript:
    """Writes a transcript of Claude Code's where that would, by the agent's own clock."""

    def __init__(self, agent, home, session):
        self.agent, self.home, self.session = agent, home, session
        self.file = home / ".claude" / "projects" / "shop" / f"{session}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def add(self, **record):
        with self.file.open("a") as file:
            print(json.dumps(record), file=file)

    def message(self, kind, content, **fields):
        uuid, at = os.urandom(16).hex(), to_datetime(self.agent.clock.tick()).isoformat()
        place = {"sessionId": self.session, "cwd": str(self.agent.repo.path), "gitBranch": "main"}
        self.add(type=kind, uuid=uuid, timestamp=at, message={"content": content}, **place, **fields)
        return uuid

    def talk(self, *texts):
        """The person and the agent say these by turns."""
        return [self.message("assistant" if number % 2 else "user", text) for number, text in enumerate(texts)]

    def tool(self, name, shown="", result=None, **arguments):
        call = f"toolu_{os.urandom(12).hex()}"
        self.message("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.message("user", [{"type": "tool_result", "tool_use_id": call, "content": shown}], toolUseResult=result)

    def fork(self, session):
        other = Transcript(self.agent, self.home, session)
        other.file.write_text(self.file.read_text().replace(f'"{self.session}"', f'"{session}"'))
        later = self.file.stat().st_mtime + 1
        os.utime(other.file, (later, later))
        return other


@pytest.fixture
def transcript(agent, throwaway_home):
    return Transcript(agent, throwaway_home, agent.session)


@pytest.fixture
def cli(repo):
    def sessions(*arguments, **options):
        return ask(repo, "sessions", *arguments, **options)["sessions"]

    def said(session="first"):
        events = ask(repo, "show", session)["events"]
        return [event["text"] for event in events if event["kind"] == "turn" and not event["role"]]

    def sync(*arguments):
        ask(repo, "sync", "--source", "claude", "--no-embed", *arguments)
        return sessions()

    return SimpleNamespace(sessions=sessions, said=said, sync=sync, ids=lambda *a: [one["id"] for one in sessions(*a)])
