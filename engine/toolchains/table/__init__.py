"""The table of readers. Where two claim one line, the earlier wins, so wrappers and shells come last."""

from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.table import go, javascript, jvm, native, python, tools

READERS = (*python.READERS, *go.READERS, *javascript.READERS, *native.READERS, *jvm.READERS, *tools.READERS)

# Runs only when a real exit status has failed the run and no other reader found an error.
FALLBACK = Reader("", needles=("",), parser="general.read_fallback")
