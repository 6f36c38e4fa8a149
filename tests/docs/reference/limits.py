"""Lists the limits on each input, with the values that the code has. tests/fuzz/test_limits.py goes past them."""

from pkgutil import resolve_name

# What happens past a limit; then each input with its unit and the constant that holds its limit.
_LIMITS = {
    "Shortened": (
        ("The output that is read of a command", "characters", "engine.base.calls.MAX_OUTPUT"),
        ("Each line of it", "characters", "engine.toolchains.streams.LINE_LIMIT"),
        ("The errors of one run", "", "engine.toolchains.report.ERROR_LIMIT"),
        ("A stored command", "characters", "engine.privacy.gate.MAX_COMMAND"),
        ("A failure's stored output", "characters", "engine.privacy.gate.MAX_EXCERPT"),
        ("A message", "characters", "engine.privacy.gate.MAX_TURN"),
        ("An edit's diff", "characters", "engine.privacy.gate.MAX_DIFF"),
        ("A commit's patches", "files", "engine.sync.patches.MAX_FILES"),
        ("Each patch", "characters", "engine.privacy.gate.MAX_PATCH"),
        ("A query", "characters", "engine.base.terms.MAX_QUERY"),
        ("Its distinct words", "", "engine.base.terms.MAX_TERMS"),
        ("A filter in the console", "characters", "console.widgets.status_bar._MAX_PROMPT_LENGTH"),
    ),
    "Not split into separate commands": (
        ("A command line", "characters", "engine.shell.parse.MAX_LINE"),
        ("Its commands", "", "engine.shell.parse.MAX_COMMANDS"),
        ("Its parentheses", "levels", "engine.shell.parse.MAX_NESTING"),
        ("Nested `bash -c`", "levels", "engine.shell.reduce._MAX_SHELLS"),
    ),
    "Skipped and counted": (
        ("An agent's hook payload", "bytes", "hooks.agent.MAX_PAYLOAD"),
        ("A shell's payload", "bytes", "hooks.shell.capture._MAX_PAYLOAD"),
        ("A transcript's line", "bytes", "engine.sync.json_lines.MAX_LINE"),
        ("A line of shell history", "bytes", "engine.shell.history.files.MAX_LINE"),
        ("A document", "bytes", "engine.sync.docs.MAX_BYTES"),
        ("An imported Markdown file", "bytes", "engine.privacy.gate.MAX_SCANNED"),
        ("Unpacking a transcript or bundle", "times its size", "engine.sync.unpacking.MAX_RATIO"),
        ("The allowance on top of that", "bytes", "engine.sync.unpacking.MIN_UNPACKED_BYTES"),
    ),
    "Refused": (
        ("A note's headline", "characters", "engine.base.drafts.MAX_HEADLINE"),
        ("Its body", "characters", "engine.base.drafts.MAX_BODY"),
        ("Its tags, paths or triggers", "each", "engine.base.drafts.MAX_LABELS"),
        ("A note on standard input", "bytes", "console.cli.note._MAX_INPUT"),
        ("A shared note's file", "bytes", "engine.sharing.folder.MAX_FILE"),
        ("Its front matter", "characters", "engine.sharing.front_matter.MAX_BLOCK"),
        ("Nesting there", "levels", "engine.sharing.front_matter._MAX_DEPTH"),
        ("YAML aliases there", "", "engine.sharing.front_matter._MAX_ALIASES"),
        ("A bundle's line", "bytes", "engine.transfer.bundle._MAX_LINE"),
        ("A value to forget", "characters", "engine.forget.selectors.MAX_VALUE"),
        ("A settings or theme file", "bytes", "engine.base.config_parser.MAX_CONFIG"),
        ("Nesting there", "levels", "engine.base.config_parser.MAX_DEPTH"),
        ("Nesting in a client's settings", "levels", "hooks.setup.json_tree._DEEPEST"),
    ),
}


def lines():
    for consequence, limits in _LIMITS.items():
        yield f"\n## {consequence}\n"
        for subject, unit, constant in limits:
            yield f"- {subject}: {_amount(resolve_name(f'hardwon.{constant}'), unit)}"


def _amount(number, unit):
    for size, name in ((1 << 20, "MiB"), (1 << 10, "KiB")):
        if unit == "bytes" and number % size == 0 and number % 1000:
            return f"{number // size} {name}"
    return f"{number:,} {unit}".strip()
