"""Text that a terminal, Rich, SQL, the full-text index, git or a shell could take for more than text."""

import re

MARKUP = "[b]needle[/][/x]"
# A title, concealment, a bell, a one-byte escape and a change of direction.
CONTROLS = "\x1b]0;title\x07\x1b[8m\x9b2J\u202e"
# Whatever runs this leaves a file called `ran`.
CODE = "$(touch ran)`touch ran`'; DROP TABLE events; --\" NEAR(a* %s {0} \\"
TEXT = f"--x {MARKUP} {CONTROLS}{CODE} [@click=app.quit]z [i"
FOLDER = f"-[b]shop{CONTROLS}$(touch ran)'\""
BRANCH = "fix/$(touch${IFS}ran)'\"`x`;--]\u202e\x9b"
FILES = ("--output=ran", f":(glob)*[b]{CONTROLS}$(touch ran)'\".md")

_OWN_STYLES = re.compile(r"\x1b\[(?:[0127]|3\d)m")
_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def obeyed_lines(printed):
    """Return the lines in which a terminal would obey something other than Hardwon's own colours."""
    return [line for line in _OWN_STYLES.sub("", printed).split("\n") if _OBEYED.search(line)]
