import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.engine import quick

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(values)
def test_json_agrees_with_the_standard_library(value):
    assert json.loads(quick.dumps(value)) == value
    assert quick.loads(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', "nope", '"open'])
def test_broken_json_is_a_value_error(text):
    with pytest.raises(ValueError):
        quick.loads(text)


def test_json_works_without_its_c_core(monkeypatch):
    monkeypatch.setattr(quick, "_scan", None)
    monkeypatch.setattr(quick, "_encode", None)
    assert quick.loads(quick.dumps({"é": [1]})) == {"é": [1]}


MATCH_WITH_CACHE = """
import sys
from hardwon.engine import quick
quick.use_pattern_cache(sys.argv[1])
found = quick.pattern(r"(?i)(?P<word>[a-z]+):(\\d+)").search("see Cart:12")
if (data := quick.grown_pattern_cache()) is not None:
    open(sys.argv[1], "wb").write(data)
print(found["word"], found[2], "re" in sys.modules)
"""


def match_with_cache(cache):
    return subprocess.check_output([sys.executable, "-c", MATCH_WITH_CACHE, cache], text=True).strip()


def test_a_cached_pattern_matches_without_importing_re(tmp_path):
    assert match_with_cache(tmp_path / "patterns") == "Cart 12 True"
    assert match_with_cache(tmp_path / "patterns") == "Cart 12 False"


def test_a_damaged_pattern_cache_is_replaced(tmp_path):
    (tmp_path / "patterns").write_bytes(b"\xff not marshal")
    assert match_with_cache(tmp_path / "patterns") == "Cart 12 True"
    assert match_with_cache(tmp_path / "patterns") == "Cart 12 False"


def test_the_bundle_never_serves_a_module_whose_source_has_changed(tmp_path):
    package = tmp_path / "hardwon" / "engine"
    package.mkdir(parents=True)
    for folder in (package, package.parent):
        (folder / "__init__.py").touch()
    shutil.copy(quick.__file__, package)
    script = (
        "from hardwon.engine import quick; quick.use_bundle(); import hardwon.engine.part as part; "
        "quick.save_bundle(); print(part.VALUE, type(part.__loader__).__name__)"
    )

    def load(value=None):
        if value:
            (package / "part.py").write_text(f"VALUE = {value}")
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    assert [load(1), load(), load(22), load()] == [
        ["1", "SourceFileLoader"],
        ["1", "_Bundle"],
        ["22", "SourceFileLoader"],
        ["22", "_Bundle"],
    ]
