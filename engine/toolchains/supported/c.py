"""C and C++: gcc, clang, the linker and `assert`."""

from __future__ import annotations

from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader

PROGRAMS = Programs(build="gcc g++ cc c++ clang clang++", format="clang-format")


READERS = (
    Reader(
        "cc",
        needles=(" error: ", " generated.", "compilation terminated", "treated as errors"),
        programs=("gcc", "g++", "clang", "clang++", "cc", "c++"),
        role="build",
        failed=r"(?:\d+ warnings? and )?\d+ errors? generated\.$|compilation terminated\.$"
        r"|cc1\w*: (?:all|some) warnings being treated as errors",
        error_count=r"(?:\d+ warnings? and )?(\d{1,9}) errors? generated\.$",
        stopped=r"compilation terminated|fatal error: too many errors emitted",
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
        incidental=True,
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
        role="build",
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
