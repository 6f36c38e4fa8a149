"""Recipes: the ways to run things that work in a project, learnt from the ways that did not."""
