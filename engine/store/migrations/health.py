"""What `doctor` and `status` look up."""

SQL = """
CREATE INDEX live_by_client ON events (client, at) WHERE live;
"""
