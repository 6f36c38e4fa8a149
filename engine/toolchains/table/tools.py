"""Readers for shells, and for the wrappers that report a failed task without saying why."""

from hardwon.engine.toolchains.reader import Reader

READERS = (
    Reader(
        "make",
        stopped=r"g?make(?:\[\d+\])?: \*\*\* (?:\[.{1,300}\.o\] |.{0,300}(?:Terminated|Killed|Interrupt)$)",
        needles=(": *** ",),
        programs=("make", "gmake"),
        failed=r"g?make(?:\[\d+\])?: \*\*\* \[(?:[^\s\]:]+:\d+: )?([^\]\n]+)\] (?!.*\(ignored\))",
        errors=(
            r"(?:g?make(?:\[\d+\])?|(?P<path>[^\s:]+):\d+): \*\*\* (?P<message>[^\[\n].*?)(?:  Stop\.$"
            r"|(?<=')\.$)",
        ),
        kind="other",
        routine=r"missing separator|No rule to make target \S+\.?$",
    ),
    Reader(
        "task-runner",
        needles=(
            *("task failed", " exited with code ", "run failed", "Failed: ", "Failed tasks", "lerna ERR!"),
            *(
                "did not complete successfully",
                "failed with exit code",
                "Failed to run task",
                "error: Recipe",
            ),
            *("build stopped", "Tasks: ", "Successfully ran target", "- hook id: "),
        ),
        failed=r"(?:mise )?ERROR task failed$| ?ERROR +run failed: |Failed: +\S+#([\w:-]+)"
        r"|(?!.*(?:process|child|worker))[a-z./].{0,200} exited with code [1-9]\d*$"
        r"|Failed tasks:$|lerna ERR! "
        r"|(?:#\d+ )?ERROR: .{0,300}did not complete successfully|error Command failed with exit code"
        r"|task: Failed to run task \"([^\"\n]+)|error: Recipe `([^`\n]+)` failed|ninja: build stopped"
        r"|- hook id: (\S+)\n- (?:exit code|files were modified)",
        passed=r" *Tasks: +(\d+) successful, \1 total| *(?:NX"
        r"|Lerna \(powered by Nx\)) +Successfully ran target",
    ),
    Reader(
        "signal",
        needles=("Killed", "Terminated", "Segmentation fault", "Aborted", "timed out", "timeout: ", "KeyboardInt"),
        stopped=r"(?:\S+: line \d+: +\d+ )?(?:Killed|Terminated|Segmentation fault|Aborted)(?:$|: \d| +\(core|  )"
        r"|Command timed out after |timeout: (?:sending signal|the monitored command)|KeyboardInterrupt$",
    ),
    Reader(
        "shell",
        needles=(
            "not found",
            "Unknown command",
            "o such file or dir",
            "parse error",
            "yntax error",
            "can't cd",
        ),
        # The shell could not start the command, which says nothing of the project.
        errors=(
            r"(?:\(eval\)|(?:/\S{1,30}/)?(?:ba|z|da)?sh):(?: (?:eval|-c):)?(?: line \d+:| ?\d+:)? ?"
            r"(?P<message>cd:.*(?:o such file or directory|can't cd).*|(?:parse|[Ss]yntax) error.*)",
        ),
        kind="other",
        routine=r"cd:|(?:parse|[Ss]yntax) error",
        parser="general.read_missing",
        loose=True,
    ),
)
