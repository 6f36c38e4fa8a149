"""Gemini CLI's files and formats."""

from hardwon.engine.clients.facts import ClientFacts

FACTS = ClientFacts(
    "Gemini CLI",
    agent_variables=("GEMINI_CLI", "GEMINI_CLI_IN_SHELL"),
    resume_command=("gemini", "--resume"),
    prompt_flags=("--prompt-interactive",),
)
