"""Goals and their work lists. A goal is a note, so it is reviewed, found and forgotten like one."""
