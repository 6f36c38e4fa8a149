"""Code for the reports that one regular expression cannot read. Each loads only when its reader runs."""
