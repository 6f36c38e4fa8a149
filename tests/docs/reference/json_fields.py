"""Lists the fields of every command's `--json`, by running the commands on a release's sample home."""

import json
import os
from collections import defaultdict
from unittest.mock import patch

from tests.contract.surface import commands
from tests.contract.world import World
from tests.docs.reference.outlines import add_fields, describe, throwaway_home
from tests.docs.sample import make_sample
from tests.support.cli import ask, run

# Each is run in turn.
_IN_THE_RELEASE = """
status; log; chains; show {stale}; show {active} --history; show {withheld}; audit; capacity; brief
search test_tax --keyword --explain; search staging --keyword --explain; eval --keyword; precheck; completion bash
note show {active}
note add Hello; note list; note edit {todo} --tag x; note pin {todo}; note unpin {todo}; note promote {todo}
note demote {todo}; note done {todo}; note reopen {todo}; note link {todo} relates {general}; note archive {todo}
note restore {todo}; note publish {todo}; review; review list; review accept {pending}; review reject --all --yes
reject {withheld} --undo; curate; consolidate; goal list; goal show {goal}; goal add Next; goal claim {item}
goal release {item}; goal done {item}; goal item {goal} More; goal milestone {goal} Later; goal rename {item} Other
goal reopen {item}; goal remove {item}; share status; share; share add more {folder}/more.git; share trust team
share remove team; share delete {general}; forget Gift; forget --list; forget --export {folder}/rules
forget --import {folder}/rules; scrub; gc; import {files}/shop.hardwon; setup git; pause; resume; project list
project export {folder}/out; project merge billing shop; project forget billing; project alias store
project archive billing; project unarchive billing; recover; recover --discard; doctor
config; config set retention.days 90; config get retention.days; config unset retention.days; config path; help
"""
# The manual's own sample has whole sessions, which that release did not keep.
_IN_THE_SAMPLE = """
sync --no-embed; sessions export --keyword; continue --print; why sender.py:2; how; replay ../.claude
"""
# A flag that makes a command do another job, with another answer.
_MODES = ("--list", "--export", "--import", "--discard")
# Objects that several commands give: the command and the fields that lead to one.
_RECORDS = {
    "event": ("log", "events[]"),
    "chain": ("chains", "chains[]"),
    "note": ("review list", "candidates[]"),
    "session": ("sessions", "sessions[]"),
    "goal": ("goal list", "goals[]"),
    "item": ("goal done", "items[]"),
    "progress": ("status", "curator"),
}
# Only a search has these.
_MATCH_FIELDS = ("excerpt", "event", "weak")


def lines():
    answers = _outlines()
    records = {name: dict(answers[command][field]) for name, (command, field) in _RECORDS.items()}
    for field in _MATCH_FIELDS:
        del records["session"][field]
    yield "## Shared objects\n"
    for name, outline in records.items():
        yield f"- *{name}*: {describe(outline, {other: records[other] for other in records if other != name})}"
    yield "\n## Commands\n"
    alike = defaultdict(list)
    for command, outline in sorted(answers.items()):
        alike[describe(outline, records)].append(f"**{command}**")
    yield from (f"- {', '.join(names)}: {fields}" for fields, names in alike.items())


def _outlines():
    outlines, paths = defaultdict(dict), {path for path, _ in commands()}
    for words, answer in _answers():
        path = max((path for path in paths if list(path) == words[: len(path)]), key=len)
        mode = [word for word in words if word in _MODES]
        if path == ("show",):
            mode = [f"({_shown(answer)})"]
        if path == ("doctor",):
            # Most checks also give figures of their own, which are not promised.
            answer = {"checks": [check for check in answer["checks"] if check["name"] == "claude"]}
        if path == ("config",):
            # A value's own shape is that of its setting.
            answer["settings"] = [one for one in answer["settings"] if isinstance(one["value"], int)]
        add_fields(outlines[" ".join([*path, *mode])], answer)
    return outlines


def _shown(answer):
    marks = {"timeline": "chain", "history": "note", "call_id": "event", "started": "session"}
    return next((kind for field, kind in marks.items() if field in answer), "recall")


def _answers():
    with throwaway_home() as folder:
        world = World(folder, "0.1.0")
        os.environ.update(world.environment)
        world.undo_the_fix()
        with patch("time.time_ns", lambda: world.recorded["at"]):
            [recall, *_] = ask(world.shop, "show", world.ids["stale"])["recalls"]
            yield from _run(world.shop, map(world.words, _split(f"show {recall['id']}{_IN_THE_RELEASE}")))
    with throwaway_home() as folder:
        repo = make_sample(folder)
        os.chdir(repo.path)
        yield from _run(repo, map(str.split, _split(_IN_THE_SAMPLE)))
        yield from _run(repo, [["show", ask(repo, "sessions")["sessions"][-1]["id"]]])


def _split(lines):
    return lines.strip().replace("\n", ";").split(";")


def _run(repo, lines):
    # Not `ask`, since `doctor` exits 1 in a home that has moved.
    return ((words, json.loads(run(repo, *words, "--json").stdout)) for words in lines)
