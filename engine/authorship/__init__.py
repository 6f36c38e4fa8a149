"""Which session made a change, judged by its lines, and what the agent said of it."""
