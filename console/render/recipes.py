"""A recipe as a row, and in full with the runs that it rests on."""

from collections.abc import Sequence
from datetime import datetime

from rich.cells import cell_len
from rich.text import Text

from hardwon.console.glyphs import event_word
from hardwon.console.render.blocks import Block, Divider, Document, Prose, fact_lines, status_line
from hardwon.console.render.markdown import Markdown
from hardwon.console.render.text import age, badge, fit, full_time, inline, short_id, short_time, shorten_middle
from hardwon.engine.api.recipes import RecipeRecord
from hardwon.engine.api.records import EventRecord
from hardwon.engine.base.text import counted

STANDINGS = {
    "sound": "Nothing has shown it wrong, and agents can be told.",
    "weak": "A later run went against it. More of that will retire it.",
    "retired": "Later runs showed it wrong, so agents are no longer told.",
    "rejected": "You withheld it from agents.",
}


def standing_of(recipe: RecipeRecord) -> str:
    return "rejected" if recipe.rejected else recipe.standing


def recipe_row(recipe: RecipeRecord, width: int, now: datetime) -> Text:
    before = badge(standing_of(recipe), 11)
    after = fit(Text(age(recipe.last_passed, now), "muted"), 5, right=True)
    room = width - before.cell_len - after.cell_len
    remark = inline(_remark(recipe) + (f" in {recipe.directory}/" if recipe.directory else "")).strip()
    what = shorten_middle(inline(recipe.first or recipe.command), max(room // 2, room - cell_len(remark) - 3))
    return Text.assemble(before, fit(Text.assemble(what, "  ", (remark, "muted")), room), after)


def _remark(recipe: RecipeRecord) -> str:
    if recipe.first:
        return f"when {recipe.command} fails"
    if not recipe.instead_of:
        return f"to {recipe.purpose}"
    right, wrong = recipe.command.split(), recipe.instead_of.split()
    if right == wrong:
        return ""
    # Where one only adds words to the other, those words are the lesson.
    if set(right) < set(wrong):
        return "without " + " ".join(word for word in wrong if word not in right)
    if set(wrong) < set(right):
        return "needs " + " ".join(word for word in right if word not in wrong)
    return f"instead of {recipe.instead_of}"


def recipe_document(recipe: RecipeRecord, evidence: Sequence[EventRecord], now: datetime) -> Document:
    standing = standing_of(recipe)
    facts = {
        "Reach": f"this {recipe.reach}",
        "Seen": f"in {counted(recipe.sessions, 'session')}",
        "Passed": f"last on {full_time(recipe.last_passed)}",
    }
    blocks: list[Block] = [Markdown(recipe.headline, "strong"), Prose()]
    blocks += [status_line(standing, STANDINGS[standing], "muted"), Prose(), *fact_lines(facts), Divider("Evidence")]
    for run in evidence:
        blocks.append(status_line(event_word(run), run.command, trail=f"  {run.client}, {short_time(run.at, now)}"))
        blocks += (Prose(error, "bad", " " * 8) for error in run.errors[:1])
    if not evidence:
        blocks.append(Prose("It was learnt in another project on this machine.", "muted"))
    return Document(recipe.id, f"Recipe {short_id(recipe.id)}", tuple(blocks), recipe.headline)
