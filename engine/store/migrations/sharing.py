"""Shared stores."""

SQL = """"""
