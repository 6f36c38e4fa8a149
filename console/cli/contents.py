"""The list of commands in `hardwon --help`, grouped by what the person has come to do."""

import click

CONTENTS = {
    "Start": {
        "setup": "Connect an agent, a shell or git's hooks, or undo that.",
        "demo": "Explore the console on sample data.",
        "sync": "Read what is new in sessions, commits and docs.",
        "import": "Read transcripts, shell history, a bundle or other memory.",
        "doctor": "Say what is wrong, and how to mend it.",
        "completion": "Print a shell's code for completing commands.",
    },
    "Look": {
        "status": "Say what is remembered of this project.",
        "search": "Print what an agent would be given for a query.",
        "show": "Print one memory in full.",
        "log": "List events, newest first.",
        "chains": "List failures, and what each passed after.",
        "brief": "Print the next session's brief, or one for a task.",
        "precheck": "Warn about staged files.",
    },
    "Keep notes": {
        "note": "Write, manage and publish notes.",
        "review": "Accept or reject what agents and the curator propose.",
        "goal": "Keep goals, and the items that agents claim.",
        "curate": "Propose notes from stored sessions.",
        "consolidate": "Propose to merge, close or archive notes.",
        "share": "Exchange notes through git.",
    },
    "Take back": {
        "forget": "Erase a value, a memory or a session.",
        "reject": "Withhold a memory from agents.",
        "scrub": "Apply today's redaction and policy to what is stored.",
        "pause": "Stop capture and recall.",
        "resume": "Restart them.",
        "audit": "List every change other than capture.",
    },
    "Upkeep": {
        "project": "List, name, merge, archive, export and forget projects.",
        "capacity": "Show the store's size and growth.",
        "gc": "Evict what is past the bounds, and shrink the store.",
        "recover": "Save what can be read of a damaged store.",
        "eval": "Score search on a set of questions.",
        "mcp": "Serve the memory to an agent, over MCP.",
    },
}


class GroupWithContents(click.Group):
    """Lists its commands, and suggests one for a slip, without loading any."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = self.list_commands(ctx)
        width = max(map(len, names))
        for heading, summaries in CONTENTS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items() if name in names])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, names = args[0], self.list_commands(ctx)
        if name not in names and not name.startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for near in get_close_matches(name, names, 1):
                ctx.fail(f"No such command {name!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)
