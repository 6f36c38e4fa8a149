"""Readers for Java, Kotlin and their build tools."""

from hardwon.engine.toolchains.reader import Reader

_SLIPS = (
    r"cannot find symbol|incompatible types|illegal start|reached end of file|unclosed |not a statement"
    r"|missing return|bad operand|no suitable |Unresolved reference|(?:Argument t|Return t|T)ype mismatch"
    r"|Expecting |Syntax error|.*(?: expected$|cannot be applied to|already defined|might not have been init)"
)

READERS = (
    Reader(
        "maven-test",
        summary=r"(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?=$|, Flakes)",
        needles=("Tests run: ", "<<< ", "[ERROR]   ", "There are test failures"),
        programs=("mvn", "mvnw"),
        step="test",
        failed=r"(?:\[ERROR\] )?Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])"
        r"|\[ERROR\] .{0,300}There are test failures",
        passed=r"(?:\[\w+\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$",
        names=r"\[INFO\] Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, .{0,40} in "
        r"(?P<suite>[\w.$]+)$",
        parser="jvm.read_surefire",
    ),
    Reader(
        "gradle-test",
        summary=r"\d+ tests? completed, \d+ failed.*",
        needles=(" FAILED", " PASSED", " SKIPPED", " completed, ", "failing tests"),
        programs=("gradle", "gradlew"),
        step="test",
        failed=r"\d+ tests? completed, [1-9]\d* failed|> There were failing tests",
        parser="jvm.read_gradle_tests",
    ),
    Reader(
        "javac",
        error_count=r"(?:\[INFO\] )?(\d{1,9}) errors? ?$",
        stopped=r"only showing the first \d+ errors",
        needles=(".java:", ".kt:", "  location: "),
        failed=r"[1-9]\d* errors?$",
        programs=("javac", "kotlinc"),
        step="build",
        routine=_SLIPS,
        parser="jvm.read_diagnostics",
    ),
    Reader(
        "maven",
        stopped=r"\[ERROR\] (?:COMPILATION ERROR|.{0,300}(?:Compilation failure|forked VM terminated))"
        r"|\[INFO\] .{1,100}\.\. SKIPPED$",
        needles=("[INFO] ", "[ERROR] "),
        programs=("mvn", "mvnw"),
        failed=r"\[INFO\] BUILD FAILURE|\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR"
        r"|(?:-> )?\[Help 1\]"
        r"|Re-run Maven|After correcting the problems|  mvn <\w+> -rf)",
        passed=r"\[INFO\] BUILD SUCCESS",
        started=r"\[INFO\] --- \S+:",
        errors=(
            r"\[ERROR\] (?:Failed to execute goal on project \S+ )?(?P<message>"
            r"(?:Could not resolve dependencies"
            r"|The goal you specified requires a project|Unknown lifecycle phase|No plugin found"
            r"|Plugin \S+ or one of its).*?)(?: -> \[Help 1\])?$",
            r"\[ERROR\] Failed to execute goal .{0,200}?(?P<message>Fatal error compiling: .*?)"
            r"(?: -> \[Help 1\])?$",
        ),
        kind="other",
    ),
    Reader(
        "gradle",
        stopped=r"> Task \S*:compile\w* FAILED|Execution failed for task '\S*:compile",
        needles=("BUILD FAILED", "BUILD SUCCESSFUL", "> Task ", "FAILURE: Build", "* What went wrong"),
        programs=("gradle", "gradlew"),
        failed=r"BUILD FAILED in |FAILURE: Build (?:failed|completed with)|> Task \S*:(\w+) FAILED",
        passed=r"BUILD SUCCESSFUL in ",
        parser="jvm.read_gradle",
    ),
    Reader(
        "java",
        needles=('Exception in thread "main"',),
        programs=("java",),
        parser="jvm.read_uncaught",
        loose=True,
    ),
)
