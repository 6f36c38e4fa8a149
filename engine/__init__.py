"""All rules and all SQL; no terminal and no protocol."""
