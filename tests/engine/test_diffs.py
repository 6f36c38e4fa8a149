import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.engine.diffs.hunks import bound, invert, is_cut, parse, substance
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.diffs.net import NetChange
from hardwon.engine.diffs.presence import FileText, pieces


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def apply(before, diff):
    """Apply strictly, by line number."""
    lines = before.splitlines()
    for hunk in reversed(parse(diff)):
        start = hunk.old_start - bool(hunk.before)
        assert lines[start : start + len(hunk.before)] == hunk.before
        lines[start : start + len(hunk.before)] = hunk.after
    return text(lines)


texts = st.lists(st.sampled_from(["a", "b", "c", "", "}"]), max_size=25).map(text)


@given(texts, texts)
def test_a_diff_turns_one_text_into_the_other_and_its_inverse_turns_it_back(before, after):
    diff = make_diff(before, after)
    assert apply(before, diff) == after
    assert apply(after, invert(diff)) == before


@st.composite
def histories(draw):
    numbers = itertools.count()
    versions = [[f"line {next(numbers)}" for _ in range(draw(st.integers(0, 40)))]]
    for _ in range(draw(st.integers(1, 5))):
        lines = list(versions[-1])
        for _ in range(draw(st.integers(1, 3))):
            at = draw(st.integers(0, len(lines)))
            lines[at : at + draw(st.integers(0, 3))] = [f"line {next(numbers)}" for _ in range(draw(st.integers(0, 3)))]
        versions.append(draw(st.sampled_from([lines, lines, versions[0]])))
    return [text(lines) for lines in versions]


@settings(max_examples=300)
@given(histories())
def test_the_sum_of_changes_leads_from_the_first_text_to_the_last(versions):
    net = NetChange([make_diff(a, b) for a, b in itertools.pairwise(versions)]).diff()
    assert apply(versions[0], net) == versions[-1]
    assert substance(net) == substance(make_diff(versions[0], versions[-1]))


FILE = text(f"statement number {n}" for n in range(30))


def test_a_change_is_found_although_a_formatter_moved_it():
    guess = FILE.replace("number 10\n", "guess 10\n")
    moved = "header\n" * 12 + guess
    net = NetChange([make_diff(FILE, guess), make_diff(moved, moved.replace("guess 10", "right 10"))])
    assert substance(net.diff()) == ["+1statement right 10", "-1statement number 10"]


def test_a_chosen_change_leaves_out_its_neighbour():
    first = FILE.replace("number 10\n", "first\n")
    second = first.replace("number 11\n", "second\n")
    net = NetChange([make_diff(FILE, first), make_diff(first, second)])
    assert substance(net.diff({1})) == ["+1statement second", "-1statement number 11"]


def test_changes_at_unknown_lines_sum_by_content():
    diffs = [make_diff("old value\n", "a guess\n", start=0), make_diff("a guess\n", "new value\n", start=0)]
    assert substance(NetChange(diffs).diff()) == ["+1new value", "-1old value"]


def test_a_cut_diff_says_so_and_still_parses():
    cut = bound(make_diff("", FILE), 200)
    assert is_cut(cut)
    assert len(cut) < 250
    assert FILE.startswith(text(parse(cut)[0].after))


def found(before, after, now):
    return [piece.found_in(FileText(now.split("\n"))) for piece in pieces(make_diff(before, after))]


@given(histories())
def test_a_change_is_in_the_text_after_it_and_not_in_the_one_before(versions):
    before, after = versions[:2]
    assert set(found(before, after, after)) <= {True}
    assert set(found(before, after, before)) <= {False}


def test_a_rewritten_fix_is_neither_there_nor_undone():
    fixed = FILE.replace("number 10\n", "number 10\nimport first\n")
    assert found(FILE, fixed, fixed.replace("import first", "import first, second")) == [None]


def test_a_fix_whose_lines_mostly_remain_is_not_undone_by_a_stray_brace():
    block = "for each chunk in turn {\n  collect the chunk file\n}\n"
    before = "list of standard files\n}\nmove each of the files\n"
    fixed = before.replace("move", block + "combine the two lists\nmove")
    assert found(before, fixed, before.replace("move", block + "move")) == [None]
