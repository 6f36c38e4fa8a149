"""Flags that mean the same on every command."""

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes = click.option("--yes", "-y", is_flag=True, help="Answer yes to the confirmation.")
all_projects = click.option("--all-projects", is_flag=True, help="List every project, not only this one.")
limit = click.option(
    "--limit", type=click.IntRange(0, 10**9), default=50, show_default=True, metavar="N", help="0 lists all."
)


# For a command that asks nothing, so that a script may pass it to any.
unasked_yes = click.option("--yes", is_flag=True, hidden=True, expose_value=False)
