"""Tells whether an agent is running this process, from its own environment and streams.

The variables of agents that have no folder here were not checked against the real programs.
"""

import os
import sys

from hardwon.engine.base.home import Home
from hardwon.engine.clients.registry import ALL_CLIENTS, CLIENTS, client_facts, unmarked_shell

# Those of agents that have no folder here. Not REPL_ID, which the person's own terminal has too.
_OTHER_AGENT_VARIABLES = (
    "AI_AGENT AMP_CURRENT_THREAD_ID ANTIGRAVITY_AGENT AUGMENT_AGENT COPILOT_AGENT CRUSH GOOSE_TERMINAL"
).split()
# Build servers use the variable AGENT too, so only these values count.
_AGENT_NAMES = ("amp", "crush", "goose")


def agent_session() -> str:
    """Return the id of the agent's session, or "" where its client does not give one."""
    ids = (os.environ.get(client_facts(client).session_variable) for client in CLIENTS)
    return next(filter(None, ids), "")


def agent_marker(*, at_terminal: bool | None = None, subcommand: str = "") -> str | None:
    """Return what shows an agent, if anything does.

    `at_terminal` stands in for this process's stdin. `subcommand` is the one of `hardwon` that is being run.
    """
    if at_terminal is None:
        at_terminal = bool(sys.stdin and sys.stdin.isatty())
    if variable := _agent_variable(at_terminal):
        return variable
    if at_terminal or any(stream and stream.isatty() for stream in (sys.stdout, sys.stderr)):
        return None
    for client in CLIENTS:
        shell = unmarked_shell(client)
        if shell and shell.is_its_command(Home.locate(), subcommand):
            return f"{client_facts(client).title}'s shell"
    return None


def _agent_variable(at_terminal: bool) -> str | None:
    clients = [client_facts(client) for client in ALL_CLIENTS]
    names = [] if at_terminal else [facts.editor_variable for facts in clients]
    if os.environ.get("AGENT") in _AGENT_NAMES:
        names.append("AGENT")
    names += [name for facts in clients for name in facts.agent_variables]
    return next((name for name in (*names, *_OTHER_AGENT_VARIABLES) if os.environ.get(name)), None)
