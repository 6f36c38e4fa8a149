"""Runs the hook as `python -m hardwon.hooks CLIENT`, where its script cannot be run."""

from hardwon.hooks.entry import main

main()
