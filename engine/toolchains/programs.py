"""The programs of one toolchain, and what each is for."""

from __future__ import annotations


class Programs:
    """Each argument is a list of words, separated by spaces. `shell/roles.py` says what the roles mean."""

    def __init__(
        self,
        *,
        interpreters: str = "",
        subcommands: str = "",
        targets: str = "",
        run_starts_program: str = "",
        launchers: str = "",
        wrappers: dict[str, tuple[str, ...]] | None = None,
        no_test_flags: str = "",
        **programs_by_role: str,
    ) -> None:
        # Programs that always have one role, given as `test="pytest tox"`.
        self.roles = {name: role for role, names in programs_by_role.items() for name in names.split()}
        # Their script's name says what they do.
        self.interpreters = interpreters.split()
        # Their first plain argument, a subcommand or a task's name, says what they do.
        self.subcommands = subcommands.split()
        # They take any number of tasks, as in `make clean test`.
        self.targets = targets.split()
        # Their `run` starts the project's program, where that of the others starts a named task.
        self.run_starts_program = run_starts_program.split()
        # Pairs of words that only start another program, separated by commas: `uv run, poetry run`.
        self.launchers = launchers.split(", ")
        # Programs that only start another, with the flags of theirs that take a value.
        self.wrappers = wrappers or {}
        # With one of these, a test command of this toolchain runs no test.
        self.no_test_flags = no_test_flags.split()
        self.names = {*self.roles, *self.interpreters, *self.subcommands, *self.targets, *self.wrappers}
