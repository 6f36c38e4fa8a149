"""Has the index's rows looked over for words outside ASCII, which are now split otherwise. That is done in batches."""

SQL = """
INSERT INTO progress SELECT 'old words', id FROM words_docsize ORDER BY id LIMIT 1;
"""
