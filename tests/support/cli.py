"""Runs the command line in this process."""

import json

from click.testing import CliRunner

from hardwon.console.cli.main import hardwon


def run(repo, *arguments, **options):
    return CliRunner().invoke(hardwon, ["-C", str(repo.path), *arguments], catch_exceptions=False, **options)


def ask(repo, *arguments, **options):
    """Return the JSON of a command that must succeed."""
    result = run(repo, *arguments, "--json", **options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(repo, *arguments, **options):
    """Return the one line of a command that must refuse."""
    result = run(repo, *arguments, **options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr
