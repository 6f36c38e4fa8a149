"""`hardwon help`, and the overview that `hardwon --help` prints."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.guesses import advice_for
from hardwon.console.cli.json_output import print_result
from hardwon.console.cli.usage_errors import WrongUsage, unknown_command

# By what the person has come to do. The overview describes only the first group, so that it fits 24 lines.
SECTIONS = {
    "Every day": {
        "sessions": "List agents' sessions, or find one.",
        "show": "Print one session or memory in full.",
        "continue": "Reopen a session, or hand its work to another client.",
        "search": "Search all that is remembered, as an agent would.",
        "why": "Name the sessions behind a file, a line or a commit.",
        "note": "Write and manage the notes that agents hear.",
        "review": "Accept or reject the notes that agents propose.",
        "forget": "Erase a value, a memory or a session.",
    },
    "Set up": {
        "setup": "Connect an agent, a shell or git's hooks, or undo that.",
        "sync": "Read what is new in sessions, commits and docs.",
        "import": "Read transcripts, shell history, a bundle or other memory.",
        "status": "Say what is remembered of this project.",
        "doctor": "Say what is wrong, and how to mend it.",
        "config": "List the settings in force, or change one.",
        "demo": "Explore the console on sample data.",
    },
    "Look closer": {
        "log": "List events, newest first.",
        "chains": "List failures, and what each passed after.",
        "how": "List the commands that work here.",
        "brief": "Print the next session's brief, or one for a task.",
        "precheck": "Warn about staged files.",
        "replay": "Print what agents would have been told in past sessions.",
    },
    "Plan, share": {
        "goal": "Keep goals, and the items that agents claim.",
        "curate": "Propose notes from stored sessions.",
        "consolidate": "Propose to merge, close or archive notes.",
        "share": "Exchange notes through git.",
    },
    "Take back": {
        "reject": "Withhold a memory from agents.",
        "scrub": "Apply today's redaction and policy to what is stored.",
        "pause": "Stop capture and recall.",
        "resume": "Restart capture and recall after a pause.",
        "audit": "List every change other than capture.",
    },
    "Upkeep": {
        "project": "List, name, merge, archive, export and forget projects.",
        "capacity": "Show the store's size and growth.",
        "gc": "Evict what is past the retention limits, and shrink the store.",
        "recover": "Save what can be read of a damaged store.",
        "eval": "Score search on a set of questions.",
        "mcp": "Serve the memory to an agent, over MCP.",
        "completion": "Print a shell's code for completing commands.",
        "help": "Explain a command, or list them all.",
    },
}
_OPENING = """Usage: hardwon [-C DIR] [--version] [COMMAND]

  A local memory for coding agents. With no command, it opens the console.
  Example:
    hardwon setup claude --apply
"""
_NAME_WIDTH = 12


@click.command("help")
@click.argument("names", metavar="[COMMAND]...", nargs=-1)
@click.option("--all", "-a", "every", is_flag=True, help="Describe every command in a line.")
@options.as_json
@click.pass_context
def help_command(ctx: click.Context, names: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Explain a command, as its --help does.

    \b
    Example:
      hardwon help note add
      hardwon help --all
    """
    text = _every_command(ctx.find_root()) if every and not names else _context_of(ctx.find_root(), names).get_help()
    print_result({"text": text}, text, as_json)


def write_overview(formatter: click.HelpFormatter) -> None:
    (heading, summaries), *others = SECTIONS.items()
    formatter.write(_OPENING)
    _write_section(formatter, heading, summaries)
    formatter.write_paragraph()
    formatter.write_dl([(f"{heading}:".ljust(_NAME_WIDTH + 2), ", ".join(names)) for heading, names in others])
    formatter.write_paragraph()
    formatter.write_text("`hardwon help COMMAND` explains one. `hardwon help --all` describes them all.")


def _every_command(root: click.Context) -> str:
    formatter = root.make_formatter()
    formatter.write(_OPENING)
    for heading, summaries in SECTIONS.items():
        _write_section(formatter, heading, summaries)
    # A group's own method would load every command.
    click.Command.format_options(root.command, root, formatter)
    return formatter.getvalue().rstrip()


def _write_section(formatter: click.HelpFormatter, heading: str, summaries: dict[str, str]) -> None:
    with formatter.section(heading):
        formatter.write_dl([(name.ljust(_NAME_WIDTH), summary) for name, summary in summaries.items()])


def _context_of(context: click.Context, names: tuple[str, ...]) -> click.Context:
    """Words after a command's own name are passed over, as they are before `--help`."""
    words = " ".join(names).split()
    for name in words:
        if not isinstance(context.command, click.Group):
            break
        command = context.command.get_command(context, name)
        if command is None:
            raise WrongUsage(advice_for(words) or unknown_command(context, name))
        context = click.Context(command, context, name)
    return context
