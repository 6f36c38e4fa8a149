"""What real tools wrote, for the properties to change."""

from functools import cache

from tests.support.isolation import ROOT


@cache
def error_outputs():
    files = sorted((ROOT / "tests/engine/toolchains/samples").glob("*/*.txt"))
    return [file.read_text(encoding="utf-8").partition("\n---\n")[2] for file in files]


@cache
def transcripts():
    """Return each recorded transcript's client and text."""
    files = sorted((ROOT / "tests/recorded").glob("*-transcripts/*.jsonl"))
    return [(file.parent.name.partition("-")[0], file.read_text(encoding="utf-8")) for file in files]


COMMANDS = (
    "cd web && npm test 2>&1 | tail -20",
    'FOO=1 timeout 60 uv run python -m pytest -k "a and not b" > out.log; echo "exit: $?"',
    "set -euo pipefail; (cd a; make -j4 all) |& tee build.log || exit 1",
    "git commit -m \"$(cat <<'EOF'\nMend it (twice)\nEOF\n)\" && git push",
    "bash -lc 'pushd \"$(git rev-parse --show-toplevel)/x\" && go test ./... | grep -v ok; popd'",
    "for f in *.py; do ruff check $f; done",
    "docker compose exec -u app web ssh -p 22 host cargo test -- --exact a::b &",
    "python - <<-PY\n\tprint(1)\n\tPY\ndiff <(ls ~/a) `which b` | head -n 3",
)
