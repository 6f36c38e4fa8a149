"""Goals' work lists."""

SQL = """"""
