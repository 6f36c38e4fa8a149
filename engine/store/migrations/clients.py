"""What the agent clients need."""

SQL = """"""
