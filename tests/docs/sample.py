"""The home in which the manual's examples run: a project, and the transcripts of two sessions that worked on it."""

import json
import os
import re
import uuid
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from tests.support.isolation import BIN, isolated_environment
from tests.support.repos import Repo

# Nothing near it says that it is a secret, so redaction misses it.
SECRET = "plum-orchard-tuesday"
_EXPORT = "def export(orders):\n    while orders.has_more:\n        yield from orders.page(0)\n"
_SENDER = "def send(hook):\n    return post(hook.url, hook.body)\n"
_RETRIES = "    for attempt in range(5):\n        if post(hook.url, hook.body).ok:\n            return True\n"
_TIMEOUT = """\
=== short test summary info ===
FAILED tests/test_export.py::test_large_account - TimeoutError: no end after 30 seconds
1 failed, 11 passed in 31.20s
"""
_PASSED = "12 passed in 1.38s\n"


class Transcript:
    """Changes the project's files, and writes down each step as Claude Code does."""

    def __init__(self, home, repo, days_ago):
        self.repo, self.session = repo, str(uuid.uuid4())
        self.at = datetime.now(UTC) - timedelta(days=days_ago)
        self.file = home / ".claude" / "projects" / re.sub(r"\W", "-", str(repo.path)) / f"{self.session}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def ask(self, text):
        self._write("user", text)

    def say(self, text):
        self._write("assistant", [{"type": "text", "text": text}])

    def run(self, command, output, status=0):
        failure = f"Exit code {status}\n{output}"
        result = f"Error: {failure}" if status else {"stdout": output, "stderr": ""}
        self._call("Bash", {"command": command}, failure if status else output, result, is_error=bool(status))

    def edit(self, name, old, new):
        before, path = self.repo.read(name), str(self.repo.path / name)
        self.repo.write(name, before.replace(old, new))
        result = {"filePath": path, "oldString": old, "newString": new, "originalFile": before}
        self._call("Edit", {"file_path": path, "old_string": old, "new_string": new}, "Updated.", result)

    def commit(self, subject):
        self.run(f"git commit -qam '{subject}'", "")
        _commit(self.repo, subject, self.at)

    def _call(self, tool, arguments, content, result, is_error=False):
        call = f"toolu_{uuid.uuid4().hex}"
        self._write("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        answer = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}
        self._write("user", [answer], toolUseResult=result)

    def _write(self, role, content, **more):
        self.at += timedelta(seconds=10)
        place = {"sessionId": self.session, "cwd": str(self.repo.path), "gitBranch": "main"}
        line = {"type": role, "uuid": str(uuid.uuid4()), "timestamp": self.at.isoformat(), **place, **more}
        with self.file.open("a") as file:
            print(json.dumps(line | {"message": {"role": role, "content": content}}), file=file)


def environment(home):
    """As a user has it, so without `HARDWON_HOME`; and with no way to a model hub or to this machine's clients."""
    variables = isolated_environment(home) | {"HF_HUB_OFFLINE": "1", "TERM": "xterm-256color"}
    del variables["HARDWON_HOME"]
    return variables | {"PATH": os.pathsep.join([str(home / "bin"), str(BIN), os.defpath])}


def make_sample(home):
    """Fill `home`, and return its project. Hardwon has not run there yet."""
    repo = Repo(home / "shop")
    repo.write("export.py", _EXPORT)
    repo.write("sender.py", _SENDER)
    repo.git("init", "-q", "-b", "main")
    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    _commit(repo, "Export orders and send webhooks", datetime.now(UTC) - timedelta(days=9))
    _fix_the_export(Transcript(home, repo, days_ago=3))
    _add_retries(Transcript(home, repo, days_ago=0.5))
    _stand_in_for_clients(home)
    _stand_in_for_github(home, repo)
    return repo


def _commit(repo, subject, at):
    with patch.dict(os.environ, dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{at:%FT%T%z}")):
        repo.commit(subject)


def _fix_the_export(session):
    session.ask("The CSV export hangs on large accounts")
    session.run("pytest", _TIMEOUT, status=1)
    session.edit("export.py", "orders.page(0)", "orders.next_page()")
    session.run("pytest", _PASSED)
    session.commit("Read the next page of orders")
    session.say("The export read the first page forever. It now moves on.")


def _add_retries(session):
    session.ask("Add retries to the webhook sender")
    session.say("The gateway drops a client after five attempts, so I stop there.")
    session.edit("sender.py", "    return post(hook.url, hook.body)\n", _RETRIES)
    session.run(f"python ping.py {SECRET}", "bash: python: command not found\n", status=127)
    session.run(f"python3 ping.py {SECRET}", "ok\n")
    session.run("pytest", _PASSED)
    session.commit("Retry webhooks")
    session.ask("From now on, never push directly to main.")
    session.say("Understood. The retries are committed.")


def _stand_in_for_clients(home):
    """The real clients are tested in tests/real. These only say how they were started."""
    (home / "bin").mkdir()
    for name in ("claude", "codex"):
        (home / "bin" / name).write_text(f'#!/bin/sh\necho "{name} $*" >> ~/started\n')
        (home / "bin" / name).chmod(0o755)


def _stand_in_for_github(home, repo):
    for name in ("you", "acme"):
        repo.git("init", "-q", "--bare", "-b", "main", str(home / "github" / name / "notes.git"))
    rewrites = (
        f'[url "{home}/github/{name}/notes.git"]\ninsteadOf = git@github.com:{name}/notes.git\n'
        for name in ("you", "acme")
    )
    (home / ".gitconfig").write_text("".join(rewrites))
