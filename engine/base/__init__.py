"""Typed values, time, text, settings and errors. It imports nothing else of Hardwon."""
