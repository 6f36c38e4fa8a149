"""Wrappers that report a failed task without saying why."""

from __future__ import annotations

from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader

PROGRAMS = Programs(
    lint="pre-commit",
    subcommands="just task mise turbo nx lerna bazel",
    targets="make gmake",
    launchers="mise exec, mise x",
)


READERS = (
    Reader(
        "make",
        needles=(": *** ",),
        programs=("make", "gmake"),
        failed=r"g?make(?:\[\d+\])?: \*\*\* \[(?:[^\s\]:]+:\d+: )?([^\]\n]+)\] (?!.*\(ignored\))",
        stopped=r"g?make(?:\[\d+\])?: \*\*\* (?:\[.{1,300}\.o\] |.{0,300}(?:Terminated|Killed|Interrupt)$)",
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
        r"|error: script \"([^\"\n]+)\" exited with code [1-9]"
        r"|(?!.*(?:process|child|worker))[a-z./].{0,200} exited with code [1-9]\d*$"
        r"|Failed tasks:$|lerna ERR! "
        r"|(?:#\d+ )?ERROR: .{0,300}did not complete successfully|error Command failed with exit code"
        r"|task: Failed to run task \"([^\"\n]+)|error: Recipe `([^`\n]+)` failed|ninja: build stopped"
        r"|- hook id: (\S+)\n- (?:exit code|files were modified)",
        passed=r" *Tasks: +(\d+) successful, \1 total| *(?:NX"
        r"|Lerna \(powered by Nx\)) +Successfully ran target",
    ),
)
