"""`hardwon eval`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.engine.api.evaluation import BUILT_IN, Evaluation, read_set


def _parse_ranks(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and len(part) < 4 and int(part) for part in parts):
        raise click.BadParameter("give whole numbers from 1 to 999, such as 1,5,10")
    return sorted(set(map(int, parts)))


@click.command("eval")
@click.argument("path", metavar="[SET]", type=options.PATH, required=False)
@click.option("--k", "ks", default="1,5,10", show_default=True, callback=_parse_ranks, help="The ranks to report.")
@click.option("--keyword", is_flag=True, help="Match words only, and load no model.")
@options.as_json
@pass_context
def eval_command(context: Context, path: str | None, ks: list[int], keyword: bool, as_json: bool) -> None:
    """Score search on a set of questions: the built-in one, or a JSON Lines file.

    \b
    Example:
      hardwon eval questions.jsonl --k 1,5
    """
    questions = read_set(path or BUILT_IN)
    report = Evaluation(context.handle()).run(questions, ks, keyword=keyword)
    if report.notice:
        say(report.notice, err=True)
    if as_json:
        fields = asdict(report)
        warning = fields.pop("notice") or None
        print_json(fields | {"labels": questions.labels or None, "warning": warning})
        return
    labels = f" ({questions.labels})" if questions.labels else ""
    say(f"{report.answerable} answerable and {report.unanswerable} unanswerable questions{labels}")
    figures = {f"hit@{k}": share for k, share in report.hit_at.items()} | {
        "MRR": report.mrr,
        "declined, of the answerable": report.declined_answerable,
        "declined, of the unanswerable": report.declined_unanswerable,
    }
    for name, figure in figures.items():
        if figure is not None:
            say(f"{figure:.3f}  {name}")
