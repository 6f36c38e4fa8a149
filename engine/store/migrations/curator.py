"""The curator's proposals."""

SQL = """"""
