"""Sends a session's signals straight to the engine, as any client's hook would."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import Compaction, Delegation, Origin, SessionStart, ShellCall, Turn
from hardwon.engine.base.drafts import Draft
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.write import add_note


def _send(agent, kind, *words, reads_reply=True):
    at, directory = agent.clock.tick(), str(agent.repo.path)
    origin = Origin("claude", agent.session, at, directory, agent=agent.agent_id or "", reads_reply=reads_reply)
    return Recorder(agent.store).record(kind(origin, *words))


def start(agent, reads_reply=True):
    return _send(agent, SessionStart, reads_reply=reads_reply)


def report_compaction(agent, reads_reply=True):
    assert _send(agent, Compaction, reads_reply=reads_reply) is None


def compact(agent, reads_reply=True):
    """Report a compaction and, where the client passes the reply on, the start that follows it."""
    report_compaction(agent, reads_reply)
    return start(agent) if reads_reply else None


def say(agent, text):
    return agent.send(hook_event_name="UserPromptSubmit", prompt=text)


def delegate(agent, text="Find where totals are rounded"):
    return _send(agent, Delegation, text)


def fail_without_reply(agent, command, output):
    return _send(agent, ShellCall, command, 1, output, reads_reply=False)


def note(agent, headline, *, pinned=False, pending=False, **fields):
    """Write a note in the agent's project, and return its id."""
    caller = Caller.at(str(agent.repo.path), is_agent=pending)
    added = add_note(agent.store, caller, Draft(headline, **fields))
    if pinned:
        change_notes(agent.store, caller, "pin", [added.id])
    return added.id


def turn(agent, text, *, by_person=False):
    """Store words as a transcript's import would."""
    origin = Origin("claude", agent.session, agent.clock.tick(), str(agent.repo.path), agent=agent.agent_id or "")
    origin.call_id = f"turn-{origin.at}"
    Recorder(agent.store).record(Turn(origin, text, by_person=by_person))


def stop(agent, answer):
    return agent.send(hook_event_name="Stop", last_assistant_message=answer)
