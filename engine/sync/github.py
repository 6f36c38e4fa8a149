"""Reads a project's issues and pull requests, with their comments, through the person's own `gh`.

GH_REPO is ignored, since it would apply to every project.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from typing import Any

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import Event
from hardwon.engine.base.tally import Progress
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.clients.fields import instant, number, table, tables, text
from hardwon.engine.git.place import Place, config_of
from hardwon.engine.git.remote_names import names_of, remote_urls
from hardwon.engine.privacy.spans import drop_spans
from hardwon.engine.sync.authors import without_people
from hardwon.engine.sync.writer import HistoryWriter

PAGE = 100
# Issues come first, since a comment takes its issue's title. GitHub lists pull requests among them.
_LISTS = ("issues", "issues/comments", "pulls/comments")
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_TIMEOUT_SECONDS = 60
# An SSH alias for a second account usually looks like `github.com-work`.
_GITHUB = re.compile(r"(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?")
# Templates leave their instructions in comments that no reader sees.
_HIDDEN = re.compile(r"(?s)<!--.{0,4000}?-->")
# Where the person has set no default, `gh` takes the first of these remotes, and then any other.
_PREFERRED_REMOTES = ("upstream", "github", "origin")
# What `gh` says, and what to do about it. The first that it has said counts.
_ADVICE = {
    r"HTTP (?:404|410)": "Check that your login may see it, or choose another with `gh repo set-default`",
    r"HTTP 5\d\d|error connecting|dial |no such host|timeout|EOF": "Check your connection, and sync again",
    r"": "`gh auth status` checks its login",
}
_RATE_LIMIT = re.compile(r"(?i)rate limit|abuse detection|HTTP 429")


def read_threads(writer: HistoryWriter, progress: Progress) -> None:
    """Read from the least recently changed on, so that a run that is stopped carries on where it was."""
    host, repository = default_repository(writer.place)
    if not repository:
        writer.tally.skipped["no GitHub remote"] += 1
        return
    marks: dict[str, str] = writer.bookmark() or {}
    done = 0
    for listing in _LISTS:
        mark = writer.keyed_hash(host, repository, listing)
        for items in _pages(host, f"repos/{repository}/{listing}", marks.get(mark, "")):
            for item in items:
                _put(writer, repository, listing, item)
            marks[mark] = text(items[-1].get("updated_at"))
            writer.save_position(marks)
            done += len(items)
            progress(done, 0)


def default_repository(place: Place) -> tuple[str, str]:
    """Return the host and name of the repository that `gh` works on here, which in a fork is its parent."""
    config = config_of(place)
    urls, found = remote_urls(config), {}
    for name in dict.fromkeys([*(name for name in _PREFERRED_REMOTES if name in urls), *sorted(urls)]):
        spellings = map(_on_github, names_of(urls[name], config, place.root))
        if on_github := next((one for one in spellings if one[1]), None):
            found[name] = on_github
    chosen = dict(config.by_subsection("remote", "gh-resolved"))
    for name, (host, repository) in found.items():
        if default := chosen.get(name):
            named = "/".join(default.lower().split("/")[-2:])
            return (host, repository) if default == "base" else _on_github(f"{host}/{named}")
    return next(iter(found.values()), ("", ""))


def visibility_of(remote: str) -> str:
    """Return `private`, `public`, or `unknown` for any other host or any error."""
    host, repository = _on_github(remote)
    try:
        answer = table(_answer(host, f"repos/{repository}", {})) if repository else {}
    except HardwonError:
        return "unknown"
    return {"True": "private", "False": "public"}.get(str(answer.get("private")), "unknown")


def _on_github(remote: str) -> tuple[str, str]:
    """Return the host and the repository's name, which is empty for a remote that is not on GitHub."""
    host, _, repository = remote.partition("/")
    host = "github.com" if _GITHUB.fullmatch(host) else host
    # `gh` would send a token to any host that it is given.
    is_github = host and host in ("github.com", os.environ.get("GH_HOST", "").lower())
    return host, repository if is_github and re.fullmatch(r"[\w.-]+/[\w.-]+", repository) else ""


def _pages(host: str, endpoint: str, since: str) -> Iterator[list[dict[str, Any]]]:
    """Page by time: by number alone, an item that changes meanwhile would push another off its page."""
    page, before = 1, list[dict[str, Any]]()
    while True:
        fields = {"sort": "updated", "direction": "asc", "per_page": PAGE, "page": page}
        fields |= ({"since": since} if since else {}) | ({"state": "all"} if endpoint.count("/") == 3 else {})
        items = _ask(host, endpoint, fields)
        if fresh := [item for item in items if item not in before]:
            yield fresh
        if len(items) < PAGE or (page > 1 and not fresh):
            return
        last = text(items[-1].get("updated_at"))
        since, page, before = last, page + 1 if last == since else 1, items


def _ask(host: str, endpoint: str, fields: dict[str, object]) -> list[dict[str, Any]]:
    answer = _answer(host, endpoint, fields)
    if not isinstance(answer, list):
        raise HardwonError(f"gh's answer for {endpoint} is not a list. Try `gh api {endpoint}` yourself.")
    return tables(answer)


def _answer(host: str, endpoint: str, fields: dict[str, object]) -> object:
    command = ["gh", "api", endpoint, "--hostname", host, "--method", "GET"]
    command += [word for name, value in fields.items() for word in ("--raw-field", f"{name}={value}")]
    environment = {k: v for k, v in os.environ.items() if k not in ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG")}
    environment |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
    try:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except OSError as error:
        raise HardwonError(f"Cannot run gh ({error.strerror}). Install it, or set sources.github = false.") from error
    except subprocess.TimeoutExpired:
        raise HardwonError(f"gh gave no answer in {_TIMEOUT_SECONDS} seconds. The next sync carries on.") from None
    if done.returncode:
        raise _failure(endpoint, plain(done.stderr.decode("utf-8", "replace")))
    try:
        return json.loads(done.stdout)
    except ValueError:
        return None


def _failure(endpoint: str, said: str) -> HardwonError:
    if _RATE_LIMIT.search(said):
        wait = "a few minutes" if "secondary" in said else "an hour at most"
        return HardwonError(f"GitHub's rate limit was exceeded. Wait {wait}; the next sync carries on from here.")
    cause = one_line(said.removeprefix("gh: "), 200).rstrip(".") or "it gave no reason"
    advice = next(advice for words, advice in _ADVICE.items() if re.search(words, said))
    return HardwonError(f"gh could not read {'/'.join(endpoint.split('/')[1:3])}: {cause}. {advice}.")


def _put(writer: HistoryWriter, repository: str, listing: str, item: dict[str, Any]) -> None:
    if table(item.get("user")).get("type") == "Bot":
        writer.tally.skipped["written by a bot"] += 1
        return
    body = without_people(_HIDDEN.sub("", drop_spans(plain(text(item.get("body"))))))
    is_comment = listing != "issues"
    event = Event(writer.id_of(repository, listing, str(item.get("id" if is_comment else "number"))), "thread", 0)
    if is_comment:
        issue = text(item.get("issue_url") or item.get("pull_request_url")).rpartition("/")[2]
        with writer.store.reading() as db:
            sql = "SELECT headline FROM events WHERE id = ?"
            title = db.execute(sql, (writer.id_of(repository, "issues", issue),)).get
        event.headline, event.path = f"Comment on {title or f'#{issue}'}", text(item.get("path"))
        event.key = writer.keyed_hash(body)
    else:
        name = "PR" if "pull_request" in item else "Issue"
        event.headline = f"{name} #{number(item.get('number'))}: {without_people(text(item.get('title')))}"
    event.at, event.body = instant(text(item.get("created_at"))) or 0, body
    event.author = "person" if item.get("author_association") in _INSIDERS else "third party"
    if reason := event.path and writer.skip_reason(event.path):
        writer.tally.skipped[reason] += 1
    elif not writer.put(event):
        writer.drop([event.id])
