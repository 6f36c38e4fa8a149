"""Runs the command line as `python -m hardwon`."""

from hardwon.console.cli.main import main

main()
