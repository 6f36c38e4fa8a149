"""Which files are worth remembering: those that people write."""

import re

from hardwon.engine.git.plumbing import output

PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")

_FOLDERS = "node_modules bower_components vendor vendored _vendor third_party third-party dist __snapshots__ .yarn"
_NAMES = "go.sum go.work.sum .pnp.cjs .pnp.js Package.resolved gradlew gradlew.bat .mailmap AUTHORS CONTRIBUTORS"
_ENDINGS = (
    ".lock .lockb .lockfile .lock.hcl .lock.json -lock.json -lock.yaml -lock.yml shrinkwrap.json shrinkwrap.yaml "
    ".min.js .min.mjs .min.css .bundle.js .js.map .mjs.map .css.map .snap .svg .pb.go .pb.cc .pb.h _pb2.py _pb2.pyi "
    "_pb2_grpc.py _generated.go .gen.go .g.dart .generated.ts .generated.cs .pbxproj"
)
_GENERATED_NAME = re.compile(
    "(?:^|/)(?:{})/|(?:^|/)(?:{})$|(?:^|/)(?:AUTHORS|CONTRIBUTORS)\\.(?:md|rst|txt)$|(?:{})$".format(
        *("|".join(map(re.escape, words.split())) for words in (_FOLDERS, _NAMES, _ENDINGS))
    )
)
# Leaving these to git spares it the largest diffs. Each pattern costs it time on every file, so they are few.
LOCK_FILES = tuple(f":(exclude)*{ending}" for ending in (".lock", "-lock.json", "-lock.yaml", "go.sum"))

# The comment that says a file is generated, in a form that both git and Python read.
_BANNER = "^[#/*<!; -]{1,8}(@generated|(Code|This file (is|was)) (auto-?|automatically )?generated.*DO NOT EDIT)"
_BANNER_IN_DIFF = re.compile(_BANNER.replace("^", "^[+-]?", 1), re.MULTILINE)
_ATTRIBUTES = [f":(attr:linguist-{kind}{value})" for kind in ("generated", "vendored") for value in ("", "=true")]


def has_generated_name(path: str) -> bool:
    """Whether its name shows a lock file, a vendored or generated one, or a list of authors."""
    return bool(_GENERATED_NAME.search(path))


def opens_as_generated(text: str) -> bool:
    return "generated" in text[:600] and bool(_BANNER_IN_DIFF.search(text[:600]))


def attributed_files(root: str) -> set[str]:
    """Return the files that .gitattributes calls generated or vendored."""
    return set(output(root, "ls-files", "-z", "--", *_ATTRIBUTES).split("\0"))


def generated_files(root: str, head: str) -> set[str]:
    return attributed_files(root) | _files_with(root, head, "-E", "-e", _BANNER)


def private_files(root: str, head: str) -> set[str]:
    """A hunk from within a private span does not show the span's tags."""
    return _files_with(root, head, "-F", "-i", "-e", "</private>", "-e", "<private>")


def _files_with(root: str, head: str, *search: str) -> set[str]:
    found = output(root, "grep", "-lIz", "--no-color", "--no-textconv", *search, head, "--", may_miss=True)
    return {name.removeprefix(f"{head}:") for name in found.split("\0")}
