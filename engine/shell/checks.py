"""What a test, lint or build run covers, however its command is spelt."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from functools import lru_cache

from hardwon.engine.base.text import MASK
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.shell.roles import CHECKS, program_name, role_of, unwrap


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SCRIPT_RUNNERS = _words("npm pnpm yarn bun")
_TASK_RUNNERS = _SCRIPT_RUNNERS | _words("make gmake just task mise rake composer turbo nx hatch pdm")
# Their first plain argument says which check they run.
_WITH_SUBCOMMAND = _words("go cargo dotnet deno swift mix ruff biome golangci-lint playwright mvn gradle pre-commit")
_OTHER_NAMES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle", "gmake": "make", "gotestsum": "go test"}
_INTERPRETERS = _words("python pypy node ruby perl php bash sh zsh tsx ts-node")
# A task with one of these names runs all of its tool's usual tests or files.
_WHOLE_TASKS = _words("test tests check ci all verify lint typecheck type-check build test:all test:ci test-all")
# These leave a command's result as it would have been.
_NEUTRAL_WRAPPERS = _words("timeout gtimeout time nice nohup stdbuf exec command env npx bunx pnpx cross-env")
_NEUTRAL_VARIABLES = _words("NO_COLOR FORCE_COLOR TERM COLUMNS PYTHONUNBUFFERED RUST_BACKTRACE CARGO_TERM_COLOR")

# Flags that only shape the output, or stop at the first failure.
_OUTPUT_FLAGS = _words(
    "-q -qq -v -vv -vvv -x -s -l -b -xvs -xsv -sv -vs -vx -xv -xq -qx -sx -xs -ra -rA -rf -rs -json -cover -failfast "
    "--quiet --silent --verbose --exitfirst --failfast --fail-fast --no-fail-fast --no-header --no-summary --bail "
    "--disable-warnings --showlocals --nocapture --show-output --no-color --no-colors --color --colors --pretty --run "
    "--coverage --no-coverage --no-cov --cov --ci --noEmit --no-pretty --watch --watchAll --no-watch --nologo -B "
    "--batch-mode --stacktrace --info --output-on-failure --no-cache --no-print-directory --check --diff --ff "
    "--stop-on-failure --stop-on-error --stop-on-defect --testdox"
)
_OUTPUT_FLAGS_WITH_VALUE = _words(
    "--tb --maxfail --durations --reporter --format --output-format --out-format --message-format --cov-report "
    "--junitxml --log-cli-level --capture --console --logger --verbosity -count -coverprofile --max-same-issues "
    "--max-issues-per-linter --formatter --max-failures"
)
_NAME_FLAGS = _words("-k -run -t -g -R --grep --tests -Dtest --testNamePattern --test-name-pattern --example --filter")
_FOLDER_FLAGS = _words("-C --prefix --dir --cwd --directory")
# Flags that leave some tests or findings out, in a way that the command does not spell.
_NARROWING_FLAGS = _words(
    "--lf --last-failed --sw --stepwise -short --lib --bins --doc --onlyChanged --changed --findRelatedTests "
    "--rerun-failed --only-failures --next-failure --only --only-changed "
    "--exit-zero --no-verify -DskipTests -Dmaven.test.skip --no-run --dry-run --collect-only --co --listTests --list"
)
_NARROWING_FLAGS_WITH_VALUE = _words(
    "-m --deselect --ignore --ignore-glob --exclude -skip --skip --shard --project --selectProjects --grep-invert "
    "--testPathIgnorePatterns --testPathPattern --testPathPatterns "
    "--test --bin --package --workspace -pl --select --group --testsuite --tag -list -bench "
    "--exclude-group"
)
_OPTIONS_WITH_VALUE = _words(
    "-c -p -n -o -w -j -W -F -tags -timeout -parallel --config --features --timeout --testTimeout --rootdir --env "
    "--target --manifest-path --test-threads --maxWorkers --pool --environment --python-version --import-mode "
    "--seed"
)
# Flags with a value that mean something else to one tool. The nameless one is a file of tests, as in Minitest.
_OWN_NAME_FLAGS = {"rspec": ("-e", "-E"), "": ("-n", "--name")}
_OWN_NARROWING_FLAGS = {
    "gradle": ("-x",),
    "cargo": ("-p",),
    "unittest": ("-p",),
    "rspec": ("-t", "-P"),
    "ctest": ("-E", "-L", "-LE", "-I"),
    "playwright": ("-G",),
    "": ("-e",),
}
_OWN_OUTPUT_FLAGS = {"rspec": ("-f",), "dotnet": ("-l",)}
_OWN_OPTIONS = {"unittest": ("-s", "--start-directory"), "ctest": ("-C", "--test-dir", "--preset")}


class Check:
    """Paths are from the worktree's root, and "" is the root itself."""

    def __init__(self, directory: str) -> None:
        self.directory = directory
        # Such as `pytest`, `go test` or `task lint`. It is empty for a file of tests that is run as a script.
        self.tool = ""
        # The files, folders, packages and tests that it names. With none, it covers its directory.
        self.targets: set[str] = set()
        # Patterns that a test's name must match.
        self.name_filters: list[str] = []
        self.narrowing: set[str] = set()
        # Other flags, which may change the result.
        self.options: set[str] = set()
        # The variables and launchers before the tool's own name.
        self.launch: list[str] = []
        # A linter that also rewrites what it can. What it leaves, it still reports.
        self.mends = False

    @property
    def is_task(self) -> bool:
        """Whether a task runner or a git hook decides what it runs."""
        return self.tool.startswith(("task ", "git "))

    @property
    def runs_everything(self) -> bool:
        """Whether it runs its tool as the project usually does, with nothing left out."""
        is_usual = not self.is_task or self.tool.removeprefix("task ") in _WHOLE_TASKS
        return is_usual and not (self.name_filters or self.narrowing) and self.scope == {self.directory}

    @property
    def scope(self) -> set[str]:
        return self.targets or {self.directory}

    def includes(self, other: Check) -> bool:
        """Whether it runs all that `other` does, given that both have one tool."""
        has_targets = all(any(is_inside(wanted, own) for own in self.scope) for wanted in other.scope)
        return has_targets and self.name_filters in ([], other.name_filters) and self.narrowing <= other.narrowing

    def is_launched_like(self, other: Check) -> bool:
        is_alike = (self.tool, self.launch, self.options) == (other.tool, other.launch, other.options)
        return is_alike and self.mends <= other.mends

    def selects_name(self, name: str) -> bool:
        """Whether its filters surely let a test of this name run."""
        patterns = [pattern for value in self.name_filters for pattern in value.replace(" or ", "|").split("|")]
        is_plain = not any({"not", "and"} & set(value.split()) for value in self.name_filters)
        return not patterns or (bool(name) and is_plain and any(_matches(pattern, name) for pattern in patterns))

    def target_for(self, word: str) -> str:
        """Spell a file, package or test so that what lies within another starts with it."""
        if self.tool == "unittest" and "/" not in word and not word.endswith(".py"):
            word = word.replace(".", "/")
        path = posixpath.normpath(posixpath.join(self.directory, word.removesuffix("...") or "."))
        path = "" if path == "." else path_as_target(path)
        # Without its three dots, a Go package does not include those below it.
        is_one_package = self.tool.startswith("go ") and not word.endswith(("...", ".go"))
        return posixpath.join(path, ".") if is_one_package else path


def path_as_target(path: str) -> str:
    return path.replace(".py::", "/").replace("::", "/").removesuffix(".py")


def is_inside(target: str, wider: str) -> bool:
    return wider in ("", target) or target.startswith((f"{wider}/", f"{wider}["))


@lru_cache(2000)
def read_check(step: str, directory: str) -> Check:
    """Read one step of a command line, as it is stored. What is no known check covers only itself."""
    # The mask's brackets would be read as redirections.
    typed = reduce_line(step.replace(MASK, "redacted"), "/")[1][-1].words
    words = unwrap(typed)
    check = Check(directory)
    if not words:
        check.tool = step
        return check
    check.launch = _launch(typed[: len(typed) - len(words)], words[0])
    arguments = _read_tool(check, words)
    _read_arguments(check, arguments, is_linter=role_of(typed) == "lint")
    if check.tool.startswith("go ") and not check.targets:
        check.targets = {check.target_for(".")}
    return check


def _launch(before: list[str], program: str) -> list[str]:
    def is_neutral(word: str) -> bool:
        is_duration = word.rstrip("smh").replace(".", "").isdecimal()
        return is_duration or word in _NEUTRAL_WRAPPERS or word.partition("=")[0] in _NEUTRAL_VARIABLES

    launch = [word for word in before if not is_neutral(word)]
    return [*launch, program] if "/" in program or program_name(program) in _INTERPRETERS else launch


def _read_tool(check: Check, words: list[str]) -> list[str]:
    """Name the check's tool, and return the arguments that are left for it."""
    program, arguments = program_name(words[0]), words[1:]
    program = _OTHER_NAMES.get(program, program)
    if program == "git" and (verb := next((word for word in arguments if word in ("commit", "push")), "")):
        check.tool = f"git {verb}"
        # Nothing else of a commit changes what its hooks check.
        skips_hooks = "--no-verify" in arguments or any(word in ("-n", "-nm", "-anm") for word in arguments)
        check.narrowing = {word for word in check.launch if "=" in word} | ({"--no-verify"} if skips_hooks else set())
        return []
    if role_of(words) not in CHECKS:
        check.tool = " ".join([program, *arguments])
        return []
    if program in _TASK_RUNNERS:
        return _read_task(check, program, arguments)
    if program in _INTERPRETERS:
        check.tool = "node test" if "--test" in arguments else ""
        return [word for word in arguments if word != "--test"]
    check.tool = program
    plain = next((word for word in arguments if not word.startswith(("-", "+"))), "")
    if program in _WITH_SUBCOMMAND and plain:
        check.tool = f"{program} {plain}"
    elif (program, plain) not in (("vitest", "run"), ("unittest", "discover")):
        return arguments
    return arguments[: arguments.index(plain)] + arguments[arguments.index(plain) + 1 :]


def _read_task(check: Check, runner: str, arguments: list[str]) -> list[str]:
    rest = list(arguments)
    is_script = False
    while rest and (rest[0].startswith("-") or rest[0] in ("run", "run-script", "exec", "workspace")):
        word = rest.pop(0)
        flag, has_value, value = word.partition("=")
        if flag in (*_FOLDER_FLAGS, "--filter", "-F", "-w", "--workspace", "workspace", "-f") and rest:
            value = value if has_value else rest.pop(0)
            if flag in _FOLDER_FLAGS:
                check.directory = check.target_for(value)
            else:
                check.narrowing.add(f"workspace {value}")
        is_script |= word.startswith("run")
    name, *rest = rest or ["all"]
    if runner == "bun" and name == "test" and not is_script:
        check.tool = "bun test"
    elif runner in _SCRIPT_RUNNERS and not is_script and name not in _WHOLE_TASKS and role_of([name]) in CHECKS:
        # Such a runner also starts a program by its name.
        return _read_tool(check, [name, *rest]) if ":" not in name else _name_task(check, name, rest)
    else:
        return _name_task(check, name, rest)
    return rest


def _name_task(check: Check, name: str, rest: list[str]) -> list[str]:
    check.tool = "task test" if name == "t" else f"task {name.removesuffix(':fix')}"
    check.mends = name.endswith(":fix")
    # A variable given to make may choose anything.
    check.narrowing |= {word for word in rest if "=" in word and not word.startswith("-")}
    return [word for word in rest if word not in check.narrowing]


def _read_arguments(check: Check, arguments: list[str], *, is_linter: bool) -> None:
    rest = [word for word in arguments if word != "--"]
    while rest:
        word = rest.pop(0)
        if not word.startswith("-"):
            if check.tool == "cargo test":
                check.name_filters.append(word)
            else:
                check.targets.add(check.target_for(word))
            continue
        flag, has_value, value = word.partition("=")
        if not has_value and rest and _takes_value(check, flag):
            value = rest.pop(0)
        option = f"{flag} {value}".strip()
        if check.tool == "unittest" and flag in ("-s", "--start-directory"):
            check.targets.add(check.target_for(f"{value}/"))
        elif _leaves_out(check, flag):
            check.narrowing.add(option)
        elif (flag in _NAME_FLAGS or _is_own(_OWN_NAME_FLAGS, check, flag)) and not is_linter:
            check.name_filters.append(value)
        elif is_linter and flag in ("--fix", "--write"):
            check.mends = True
        elif not _is_about_output(check, option, flag):
            # Any other flag of a linter's may switch a rule off.
            (check.narrowing if is_linter else check.options).add(option)


def _is_own(flags_by_tool: Mapping[str, tuple[str, ...]], check: Check, flag: str) -> bool:
    return flag in flags_by_tool.get(check.tool.partition(" ")[0], ())


def _takes_value(check: Check, flag: str) -> bool:
    if check.tool.startswith("cargo") and flag == "--workspace":
        return False
    common = (_OUTPUT_FLAGS_WITH_VALUE, _NAME_FLAGS, _NARROWING_FLAGS_WITH_VALUE, _OPTIONS_WITH_VALUE)
    own = (_OWN_NAME_FLAGS, _OWN_NARROWING_FLAGS, _OWN_OUTPUT_FLAGS, _OWN_OPTIONS)
    return any(flag in table for table in common) or any(_is_own(table, check, flag) for table in own)


def _leaves_out(check: Check, flag: str) -> bool:
    if check.tool.startswith("cargo") and flag == "--workspace":
        return False
    return flag in _NARROWING_FLAGS or flag in _NARROWING_FLAGS_WITH_VALUE or _is_own(_OWN_NARROWING_FLAGS, check, flag)


def _is_about_output(check: Check, option: str, flag: str) -> bool:
    is_known = flag in _OUTPUT_FLAGS or flag in _OUTPUT_FLAGS_WITH_VALUE or _is_own(_OWN_OUTPUT_FLAGS, check, flag)
    return is_known or option == "-p no:cacheprovider" or (check.tool, flag) == ("unittest", "-f")


def _matches(pattern: str, name: str) -> bool:
    bare = pattern.strip("^$()*. ")
    # Go matches each level of a subtest's name by itself.
    return bool(bare) and (name.partition("/")[0].endswith(bare) if pattern.rstrip(")").endswith("$") else bare in name)
