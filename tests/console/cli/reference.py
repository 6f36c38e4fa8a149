"""Writes the command reference in docs/commands.md from the commands' own help: `python -m` this."""

import click

from hardwon.console.cli.main import hardwon
from tests.support.isolation import ROOT

PAGE = ROOT / "docs" / "commands.md"
MARK = "<!-- Generated from the commands' help by tests/console/cli/reference.py. -->"


def sections(group, parent):
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name, terminal_width=100, help_option_names=[])
        if isinstance(command, click.Group):
            yield from sections(command, context)
        if not isinstance(command, click.Group) or command.invoke_without_command:
            text = command.get_help(context)
            yield f"### {context.command_path}\n\n```text\n{text}\n```\n"


def current_page():
    written = PAGE.read_text().partition(MARK)[0]
    return f"{written}{MARK}\n\n" + "\n".join(sections(hardwon, click.Context(hardwon, info_name="hardwon")))


if __name__ == "__main__":
    PAGE.write_text(current_page())
