"""What the person's shells need."""

SQL = """"""
