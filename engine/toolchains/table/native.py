"""Readers for Rust, C and C++."""

from hardwon.engine.toolchains.reader import Reader

READERS = (
    Reader(
        "cargo-test",
        summary=r"test result: (?:ok|FAILED)\. .*",
        needles=(
            "test result: ",
            "FAILED",
            " stdout ----",
            " ... ok",
            " ... ignored",
            "to rerun pass",
            " tests\n",
            " test\n",
        ),
        programs=("cargo",),
        step="test",
        failed=r"test result: FAILED|error: (?:doc)?test (?:run )?failed|error: \d+ targets? failed",
        passed=r"test result: ok\. ",
        started=r"running \d+ tests?$",
        parser="rust.read_tests",
    ),
    Reader(
        "cargo",
        stopped=r"error: could not compile ",
        needles=("error[E", "error: ", "  Finished ", "  Running ", "  Doc-tests "),
        programs=("cargo", "clippy", "rustc"),
        step="build",
        failed=r"error: (?:could not compile|aborting due to)|For more information about (?:this"
        r"|an) error, try `rustc",
        passed=r" +Finished (?:`(?!test)[\w-]+` profile|dev|release) \[",
        started=r" +(?:Running (?:`|unittests|tests/|benches/)|Doc-tests )",
        errors=(
            r"error: (?P<message>(?:no matching package|failed to (?:select a version|parse manifest"
            r"|load manifest|run custom build command)|could not find `Cargo.toml`"
            r"|linker `\S+` not found).*)",
        ),
        kind="other",
        routine=r"E0(?:061|063|106|107|308|384|40[57]|412|42[258]|433|560|596|599|609|614) "
        r"|(?:expected|unexpected|unused|unclosed|mismatched closing|this file contains an unclosed) "
        r"|cannot find macro|variable does not need|.* never (?:used|read|constructed)",
        parser="rust.read_diagnostics",
    ),
    Reader(
        "rust-panic",
        needles=(" panicked at ",),
        programs=("cargo",),
        parser="rust.read_panics",
        loose=True,
    ),
    Reader(
        "cc",
        error_count=r"(?:\d+ warnings? and )?(\d{1,9}) errors? generated\.$",
        stopped=r"compilation terminated|fatal error: too many errors emitted",
        needles=(" error: ", " generated.", "compilation terminated", "treated as errors"),
        programs=("gcc", "g++", "clang", "clang++", "cc", "c++"),
        step="build",
        failed=r"(?:\d+ warnings? and )?\d+ errors? generated\.$|compilation terminated\.$"
        r"|cc1\w*: (?:all|some) warnings being treated as errors",
        errors=(
            r"(?P<path>[^\s:]+\.(?:[ch](?:c|h|pp|xx|\+\+)?|mm?|cu|inc|ipp|tcc|S)):\d+(?::\d+)?: "
            r"(?:fatal )?error: "
            r"(?P<message>.+?)(?: \[(?:-Werror[=,])?(?:-W)?(?P<code>[a-z][\w+=-]+)\])?$",
        ),
        routine=r"unused-|expected |unknown type name|too (?:few|many) arguments|redefinition of|stray "
        r"|(?:invalid|no viable) (?:conversion|operands)|cannot (?:convert|initialize)|conflicting types"
        r"|no matching (?:member )?function|missing terminating|.*(?:undeclared|not declared in this scope"
        r"|no member named|does not name a type|incompatible|implicit declaration)",
    ),
    Reader(
        "c-assert",
        needles=(": Assertion ", "Assertion failed: "),
        errors=(
            r"\S+: (?P<path>[^\s:]+):\d+: .{1,300}?: (?P<message>Assertion [`'].+' failed)\.$",  # glibc
            r"(?P<message>Assertion failed: \(.+\), function \S+), file (?P<path>\S+), line \d+\.$",  # BSD, macOS
        ),
        kind="exception",
        loose=True,
    ),
    Reader(
        "linker",
        needles=(
            "undefined reference",
            "ld: ",
            "ld.lld: ",
            "ld returned",
            "linker command",
            "referenced from:",
        ),
        programs=("gcc", "g++", "clang", "clang++", "cc", "ld"),
        step="build",
        failed=r"collect2: error: ld returned|\S+ error: linker command failed",
        errors=(
            r"(?:\S+: ){0,2}(?:(?>\S+?:\()\S+\)|\S+:\d+): (?P<message>(?:undefined reference to"
            r"|multiple definition of) [^;\n]+)",
            r"(?:\S+[/-])?ld(?:\.\w+)?: (?:error: )?(?P<message>(?:cannot find -l"
            r"|library not found for -l)[^\s:]+"
            r"|library '.+|(?:undefined|duplicate) symbol: .+)",
            r"  (?P<message>\".+\", referenced) from:$",
        ),
        kind="other",
    ),
)
