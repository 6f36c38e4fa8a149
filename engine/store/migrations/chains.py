"""Has every project's chains derived again. Until then, no hook goes on from one or recalls it."""

SQL = """
UPDATE projects SET disordered = disordered + 1 WHERE seq IN (SELECT project FROM events WHERE kind = 'command');
UPDATE chains SET waiting = 0;
DELETE FROM chain_keys;
"""
