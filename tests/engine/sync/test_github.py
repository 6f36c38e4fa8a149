import json
import os
import sys

import pytest

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.sync import github
from tests.support.disk import on_disk
from tests.support.repos import Repo

# Answers as `gh api` does, from a file of items by endpoint.
GH = """
import argparse, json, pathlib, sys
parser = argparse.ArgumentParser()
for name in ("command", "endpoint", "--hostname", "--method"):
    parser.add_argument(name)
parser.add_argument("--raw-field", action="append")
asked, folder = parser.parse_args(), pathlib.Path(sys.argv[0]).parent
assert (asked.command, asked.hostname, asked.method) == ("api", "github.com", "GET")
fields = dict(field.split("=") for field in asked.raw_field)
listing = asked.endpoint.removeprefix("repos/acme/shop/")
items = json.loads((folder / "items.json").read_text()).get(listing, [])
if isinstance(items, str):
    sys.exit(items)
assert (fields["sort"], fields["direction"]) == ("updated", "asc")
assert fields.get("state") == ("all" if listing == "issues" else None)
items = sorted((i for i in items if i["updated_at"] >= fields.get("since", "")), key=lambda i: i["updated_at"])
size, page = int(fields["per_page"]), int(fields["page"])
items = items[size * (page - 1) : size * page]
with open(folder / "served", "a") as served:
    served.write("." * len(items))
print(json.dumps(items))
"""
ON = "[sources]\ngithub = true\n"


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "shop", remote="git@github.com:acme/shop.git")


@pytest.fixture
def serve(tmp_path, monkeypatch, configure):
    program = tmp_path / "gh"
    program.write_text(f"#!{sys.executable} -S{GH}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(github, "PAGE", 3)
    configure(ON)
    return lambda items: (tmp_path / "items.json").write_text(json.dumps(items))


def item(number, day=1, **fields):
    times = {"created_at": "2020-01-01T00:00:00Z", "updated_at": f"2020-01-{day:02}T00:00:00Z"}
    author = {"user": {"login": "quillon", "type": "User"}, "author_association": "OWNER"}
    return {"id": 900 + number, "number": number, "title": "Slow", "body": None} | times | author | fields


def test_each_comment_is_marked_by_its_own_author(store, serve, read, stored):
    reply = item(5, body="Same here", author_association="NONE", issue_url="https://x/issues/1")
    review = item(5, body="Cache it", pull_request_url="https://x/pulls/2", path="cart.py")
    issues = [item(1, body="<!-- Describe it -->It crawls"), item(2, pull_request={}), item(3, user={"type": "Bot"})]
    serve(
        {"issues": issues, "issues/comments": [reply], "pulls/comments": [review, review | {"id": 1, "path": ".env"}]}
    )
    read("github")
    assert [(thread.headline, thread.text, thread.said_by) for thread in stored("thread")] == [
        ("Comment on Issue #1: Slow", "Same here", "third party"),
        ("Issue #1: Slow", "It crawls", "person"),
        ("PR #2: Slow", "", "person"),
        ("Comment on PR #2: Slow", "Cache it", "person"),
    ]
    assert on_disk(store.home.data, ["quillon"]) == []


def test_every_page_is_read_and_later_only_what_changed(tmp_path, serve, read, stored):
    issues = [item(number, day) for number, day in enumerate([1, 2, 2, 2, 2, 2, 2, 2, 3, 4], 1)]
    serve({"issues": issues})
    assert read("github", dry_run=True).added == read("github").added == {"thread": 10}
    (tmp_path / "served").unlink()
    serve({"issues": [item(1, 9, body="Edited"), *issues[1:]]})
    assert read("github").added == {"thread": 1}
    assert (tmp_path / "served").read_text() == ".."
    assert [thread.text for thread in stored("thread") if thread.text] == ["Edited"]
    assert len(stored("thread")) == 10


def test_a_failure_keeps_what_was_read_and_stops_no_other_source(serve, read):
    serve({"issues": [item(1)], "issues/comments": "gh: API rate limit exceeded (HTTP 403)"})
    tally = read()
    assert tally.added == {"commit": 1, "patch": 2, "thread": 1}
    assert "rate limit was exceeded" in tally.failed["github"]


def test_gh_is_never_run_unless_it_is_turned_on(tmp_path, serve, read, configure):
    serve({"issues": [item(1)]})
    configure("")
    assert read().failed == {}
    with pytest.raises(HardwonError, match=r"config set sources\.github true"):
        read("github")
    assert not (tmp_path / "served").exists()


def test_gh_is_never_pointed_at_another_host(repo, serve, request):
    repo.git("remote", "set-url", "origin", "https://github.example.com/acme/shop")
    assert request.getfixturevalue("read")("github").skipped == {"no GitHub remote": 1}


def test_a_missing_gh_is_named(read, configure, monkeypatch, tmp_path):
    configure(ON)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HardwonError, match="Cannot run gh"):
        read("github")


def test_a_fork_reads_the_threads_of_its_upstream(repo, serve, read):
    repo.git("remote", "rename", "origin", "upstream")
    repo.git("remote", "add", "origin", "git@github.com:ann/shop.git")
    serve({"issues": [item(1)]})
    assert read("github").added == {"thread": 1}
