"""`make reference`: rewrites docs/reference/ from the code."""

from tests.docs.reference.pages import PAGES, current_text

for page in PAGES:
    page.write_text(current_text(page))
