"""Moves a project to another machine, and the memories of other tools into Hardwon."""
