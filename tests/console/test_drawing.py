from hypothesis import given, settings
from hypothesis import strategies as st
from rich.text import Text

from hardwon.console.render.blocks import Output, Prose, no_highlight, wrap
from hardwon.console.render.copied_text import fenced
from hardwon.console.render.diff import Diff
from hardwon.console.render.hunks import first_changed_line, read_hunks
from hardwon.console.render.text import printable, shorten_middle
from hardwon.engine.memories.records import FileChange

AWKWARD = st.lists(
    st.sampled_from([*"ab +-\\\n\t\r\x1b\x00\x9b\u202e\u2028\ud800漢é[]/", "@@ -1 +1 @@", "long" * 20]),
    max_size=60,
).map("".join)


def styled(line, style):
    return [line.code.plain[start:end] for start, end, name in line.code.spans if name == style]


def test_changed_words_and_syntax_are_marked():
    diff = "@@ -17,2 +17,2 @@\n def f(x):\n-    return g(x, DOWN)\n+    return g(x, HALF_UP)\n"
    context, old, new = read_hunks("total.py", diff)[0]
    assert (styled(old, "removed_word"), styled(new, "added_word")) == (["DOWN"], ["HALF_UP"])
    assert (styled(context, "Token.Keyword"), styled(new, "Token.Keyword")) == (["def"], ["return"])
    assert (old.old, old.new, new.old, new.new) == (18, None, None, 18)
    assert first_changed_line(diff) == 18


def test_unrelated_lines_have_no_changed_words():
    _, new = read_hunks("notes", "@@ -1 +1 @@\n-one two three\n+quite another thing\n")[0]
    assert styled(new, "added_word") == []


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(AWKWARD, st.sampled_from([20, 57, 120]))
def test_any_text_fits_its_width_and_holds_no_control_character(text, width):
    for block in (Prose(text, lead="> "), Output(text), Diff(FileChange(f"{text}.py", text, 1, 1))):
        for line in block.lines(width, no_highlight):
            assert line.cell_len <= width
            assert line.plain.isprintable()


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(AWKWARD, st.integers(2, 40))
def test_wrapping_loses_nothing(text, width):
    line = printable(text).replace("\n", " ")
    assert "".join(part.plain for part in wrap(Text(line), width)) == line


def test_a_path_is_shortened_in_the_middle():
    assert shorten_middle("src/very/deep/folder/of/things/total.py", 22) == "src/ver…hings/total.py"


def test_a_fence_outlasts_the_backticks_inside_it():
    assert fenced("a ```` b\n") == "`````text\na ```` b\n`````"
