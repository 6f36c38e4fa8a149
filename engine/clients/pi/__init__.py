"""Pi's files and formats."""

from hardwon.engine.clients.facts import ClientFacts

FACTS = ClientFacts(
    "Pi",
    agent_variables=("PI_CODING_AGENT", "PI_SESSION_ID"),
    session_variable="PI_SESSION_ID",
    has_forks=True,
    resume_command=("pi", "--session"),
)
