"""Replays the public sessions in time order, and reports what recall would have said. `-v` prints each.

The last replay has everything on: briefs, prompts, advice, the model-written notes of prompt_notes.jsonl, and a
person who accepts every candidate.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean, median

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import Compaction, Origin, SessionStart, ShellCall, Turn
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.text import MASK
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.clients.claude.tools import AGENT_TOOLS
from hardwon.engine.clients.fields import instant, table, tables
from hardwon.engine.clients.words import delegations, prompts
from hardwon.engine.curator.curate import curate
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.memories.recalls import recalls_after_events
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.review import accept
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.gate import MAX_COMMAND
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store
from hardwon.engine.sync.transcript_files import recognise
from tests.bench.curating import PROJECT
from tests.bench.measure import public_sessions, require_throwaway_home
from tests.support.recorded import read_calls

# A recall names each file of a fix on a line of its own.
NAMED_FILE = re.compile(r"(?m)^([^\s+-]\S*):$")
TASK = ("subagent_type", "description", "prompt")


def replay(calls, match):
    store = Store(Home(str(Path.home() / match)))
    write_private(store.home.config_file, f'recall.match = "{match}"'.encode())
    for call in calls:
        Recorder(store).record(call)
    return store


def report(store, match, sessions):
    person = Caller.at("/").in_all_projects()
    events = {event.id: event for event in list_events(store, person)}
    chains = {chain.id: chain for chain in list_chains(store, person)}
    recalls = recalls_after_events(store, person, list(events))
    judged, right = Counter(), Counter()
    for recall in recalls:
        event = events[recall.event]
        fix = chains[event.chain].fix if event.chain else None
        named = set(NAMED_FILE.findall(recall.text))
        if named and fix and fix.passed_at >= recall.at:
            judged[recall.reason] += 1
            right[recall.reason] += not named.isdisjoint(change.path for change in fix.files)
        if "-v" in sys.argv:
            print(f"\n$ {event.command}", *event.errors[:3], recall.text, sep="\n")
    spent = sum(len(recall.text) for recall in recalls)
    print(f"match = {match}: {len(recalls)} recalls, {spent:,} characters, {spent / sessions:.0f} a session")
    for reason, given in Counter(recall.reason for recall in recalls).most_common():
        print(f"  by {reason}: {given}; {right[reason]} of {judged[reason]} named a file of the eventual fix")
    return list(chains.values())


def report_alterations(calls):
    """Say what the write gate changed in the shell calls, besides leaving out the output of those that passed."""
    builder, altered = EntryBuilder(Home.locate()), Counter()
    shell_calls = [call for call in calls if isinstance(call, ShellCall)]
    for call in shell_calls:
        event = builder.entry(call).event
        if MASK in event.command + event.body or "[withheld]" in event.command + event.body:
            altered["redacted"] += 1
        elif event.outcome == "failed" and call.output.strip() and not event.body:
            altered["output withheld, since the line names a file of secrets"] += 1
        elif event.command != call.command:
            altered["line cut to size" if len(call.command) > MAX_COMMAND else "control characters removed"] += 1
    print(f"Of {len(shell_calls):,} shell calls that ran, the gate altered {altered.total()}: {dict(altered)}")


def as_it_happened(transcript):
    """Yield a session's calls, with the signals that its hooks would have sent."""
    reader = transcript.reader(Counter(), with_turns=True)
    for line in Path(transcript.path).read_bytes().splitlines():
        for call in reader.read(line, 0):
            yield call
            if isinstance(call, Compaction):
                yield SessionStart(call.origin)
            elif isinstance(call, Turn) and call.by_person:
                yield from prompts(call.origin, call.text)
        record = json.loads(line)
        for block in tables(table(record.get("message")).get("content")):
            if block.get("name") in AGENT_TOOLS:
                origin = Origin("claude", record["sessionId"], instant(record["timestamp"]), record["cwd"])
                yield from delegations(origin, *(block["input"].get(part, "") for part in TASK))


def replay_everything(transcripts):
    store, person = Store(Home(str(Path.home() / "everything"))), Caller.at(PROJECT)
    write_private(store.home.config_file, b"sources.conversations = true")
    lines = Path(__file__).with_name("prompt_notes.jsonl").read_text().splitlines()
    notes = [add_note(store, person, Draft(**json.loads(line))).id for line in lines]
    change_notes(store, person, "pin", [notes[0], notes[10]])
    calls = sorted((call for found in transcripts for call in as_it_happened(found)), key=lambda call: call.origin.at)
    last = {call.origin.session: call for call in calls}
    spent, accepted = {}, 0
    for call in calls:
        session, starts = call.origin.session, [SessionStart(call.origin)] * (call.origin.session not in spent)
        told = [text for sent in (*starts, call) if (text := Recorder(store).record(sent))]
        spent[session] = spent.get(session, 0) + sum(map(len, told))
        if told and "-v" in sys.argv:
            print(f"\n{session[:8]} {getattr(call, 'text', '')[:200]!r}", *told, sep="\n")
        if call is last[session]:
            curate(store, person)
            accept(store, person, candidates := list_candidates(store, person))
            accepted += len(candidates)
    sizes = sorted(spent.values())
    print(
        f"Everything on, {len(sizes)} sessions, {len(notes)} notes written and {accepted} candidates accepted: "
        f"characters a session have median {median(sizes):,.0f} (target 1,500), mean {mean(sizes):,.0f}, "
        f"90th percentile {sizes[len(sizes) * 9 // 10]:,} and maximum {sizes[-1]:,}"
    )
    with store.reading() as db:
        sql = "SELECT iif(chain IS NULL, reason, 'chain'), count(*), avg(length(text)) FROM recalls GROUP BY 1"
        for reason, count, size in rows(db, sql):
            print(f"  {reason}: {count}, of {size:,.0f} characters on average")


def main():
    require_throwaway_home()
    transcripts = [recognise(str(file)) for file in sorted(public_sessions().iterdir())]
    calls = [call for transcript in transcripts for call in read_calls(transcript)]
    calls.sort(key=lambda call: call.origin.at)
    report_alterations(calls)
    for match in ("error", "execution"):
        chains = report(replay(calls, match), match, len(transcripts))
    fixes = [chain.fix.files for chain in chains if chain.fix and chain.fix.files]
    print(
        f"{len(transcripts)} sessions, {len(chains)} chains: {dict(Counter(c.status for c in chains))}; "
        f"the median fix has {median(sum(f.added + f.removed for f in files) for files in fixes):g} lines "
        f"in {median(map(len, fixes)):g} file(s)"
    )
    replay_everything(transcripts)


if __name__ == "__main__":
    main()
