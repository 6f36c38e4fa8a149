"""`hardwon share`: the exchange, and the stores that it goes to."""

import os
from collections import Counter
from collections.abc import Iterator

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.share_status import held_json, held_lines, status_json, status_lines
from hardwon.console.cli.text_output import first_lines
from hardwon.engine.api.sharing import TIMEOUT_SECONDS, Outbox, SharedStore, ShareReport, Sharing, usable_url
from hardwon.engine.base.drafts import REACHES
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, counted, one_line, plain

_timeout = click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=TIMEOUT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Give up on a store after this long.",
)


@click.group("share", invoke_without_command=True)
@click.option("--if-due", is_flag=True, help="Skip a store that was tried within the hour, or longer after failures.")
@_timeout
@options.yes
@options.as_json
@click.pass_context
def share_command(ctx: click.Context, if_due: bool, timeout: float, yes: bool, as_json: bool) -> None:
    """Pull notes from each declared git store, and push yours after a preview.

    \b
    Example:
      hardwon share add mine git@github.com:you/notes.git --personal
      hardwon share
    """
    if ctx.invoked_subcommand is not None:
        options.refuse_group_flags(ctx)
        return
    context: Context = ctx.obj
    context.require_person("share notes")
    sharing = Sharing(context.handle())
    stores = sharing.prepare_exchange(if_due=if_due)
    outbox = None if yes or not stores else sharing.plan_outbox()
    plan = list(_plan_lines(stores, outbox)) if outbox else []
    if plan:
        say("\n".join(plan), err=as_json)
    is_agreed = bool(stores) and confirm("Push these?", yes=not plan)
    if is_agreed:
        report = sharing.exchange(stores, outbox, timeout=timeout)
    else:
        report = ShareReport(held=outbox.held if outbox else [])
    has_results = len(report.failed) < len(stores) + bool(report.counts)
    if as_json:
        print_json(_report_json(report) | {"due": bool(stores), "shared": is_agreed and not report.failed})
    elif is_agreed and has_results:
        say("\n".join(_report_lines(report)))
    if report.failed:
        raise HardwonError(" ".join(report.failed.values()))


def _plan_lines(stores: list[SharedStore], outbox: Outbox) -> Iterator[str]:
    for shared in stores:
        if changes := outbox.changes.get(shared.seq):
            actions = Counter(change.action for change in changes)
            summary = ", ".join(f"{action} {counted(number, 'note')}" for action, number in actions.items())
            yield f"To {shared.name} ({shared.url}): {summary}"
            yield from (f"  {c.file.id[:SHORT_ID]}  {c.action:9}  {c.headline}" for c in changes)
    if outbox.changes.keys() & {shared.seq for shared in stores}:
        yield from held_lines(outbox.held)


def _report_lines(report: ShareReport) -> Iterator[str]:
    counts = report.counts
    yield f"Pushed {counted(counts['pushed'], 'note')}, and pulled {counts['pulled']:,}."
    if counts["waiting"]:
        conflicts = f" ({counts['conflicts']:,} from concurrent edits)" if counts["conflicts"] else ""
        yield f"For review: {counted(counts['waiting'], 'candidate')}{conflicts}. Run `hardwon review --all-projects`."
    yield from held_lines(report.held)
    if report.refused:
        yield f"Not taken in: {counted(len(report.refused), 'file')}"
        yield from first_lines(
            [f"  {name}: {one_line(plain(path), 80)}: {reason}" for name, path, reason in report.refused]
        )


def _report_json(report: ShareReport) -> dict[str, object]:
    return {
        **{name: report.counts[name] for name in ("pushed", "pulled", "conflicts")},
        "pending": report.counts["waiting"],
        "quarantined": sum(held.is_quarantined for held in report.held),
        "held": list(map(held_json, report.held)),
        "refused": [{"store": name, "path": plain(path), "reason": reason} for name, path, reason in report.refused],
        "failed": report.failed,
    }


@share_command.command("add")
@click.argument("name")
@click.argument("url")
@click.option("--accepts", multiple=True, type=click.Choice(REACHES), help="A reach that it carries; by default, all.")
@click.option("--project", "projects", multiple=True, metavar="P", help="Carry no other project's notes.")
@click.option("--personal", is_flag=True, help="Only you write to it, so its notes arrive accepted, as your own.")
@click.option("--trusted", is_flag=True, help="A team's store whose notes need no review.")
@_timeout
@options.yes
@options.as_json
@pass_context
def add_command(
    context: Context,
    name: str,
    url: str,
    accepts: tuple[str, ...],
    projects: tuple[str, ...],
    personal: bool,
    trusted: bool,
    timeout: float,
    yes: bool,
    as_json: bool,
) -> None:
    """Declare a git repository as a store. A note goes to the first store that accepts it.

    \b
    Example:
      hardwon share add team git@github.com:acme/notes.git --accepts platform --project api
    """
    context.require_person("declare a store")
    sharing = Sharing(context.handle())
    usable = usable_url(url, context.directory)
    new = sharing.describe_store(name, usable, accepts=accepts, projects=projects, personal=personal, trusted=trusted)
    if not os.path.isabs(usable) and usable != url.strip():
        say("The URL's credentials are not kept or used. Give them to git's credential helper.", err=True)
    to_send = sharing.count_notes_to_send(new)
    only = f", and of projects only {', '.join(projects)}" if projects else ""
    plan = [
        f"Store {new.name}: {new.url}",
        f"  It carries notes with {', '.join(new.accepts)} reach{only}.",
        f"  The next `hardwon share` would offer it {counted(to_send, 'note')}.",
        f"  What arrives from it {'is accepted without review' if new.trusted else 'waits for your review'}.",
    ]
    say("\n".join(plan), err=as_json)
    if is_added := confirm("Declare it?", yes=yes):
        sharing.add_store(new, timeout=timeout)
    if as_json:
        fields = {field: getattr(new, field) for field in ("name", "url", "accepts", "personal", "trusted")}
        print_json({"declared": is_added, **fields, "to_send": to_send})
    elif is_added:
        say(f"Declared {new.name}. Run `hardwon share`.")


@share_command.command("status")
@click.option("--all-projects", is_flag=True, hidden=True)
@click.option("--limit", "-n", type=click.IntRange(0, 10**9), default=0, metavar="N", help="List at most N held notes.")
@options.as_json
@pass_context
def status_command(context: Context, all_projects: bool, limit: int, as_json: bool) -> None:
    """List the stores, what waits to leave, and what is held and why. It asks no remote.

    \b
    Example:
      hardwon share status --json
    """
    found = Sharing(context.handle(all_projects=all_projects)).overview()
    if as_json:
        print_json(status_json(found, limit))
    else:
        say("\n".join(status_lines(found, limit)))


@share_command.command("remove")
@click.argument("name")
@options.yes
@options.as_json
@pass_context
def remove_command(context: Context, name: str, yes: bool, as_json: bool) -> None:
    """Stop sharing with a store, and delete its clone. No note is removed, here or there.

    \b
    Example:
      hardwon share remove team
    """
    context.require_person("remove a store")
    sharing = Sharing(context.handle())
    shared = sharing.find_store(name)
    say(f"Store {shared.name}: {shared.url}", err=as_json)
    say("  Its notes stay. Those that you wrote are offered to the next store that accepts them.", err=as_json)
    if is_removed := confirm("Stop sharing with it?", yes=yes):
        sharing.remove_store(shared)
    if as_json:
        print_json({"removed": is_removed, "name": shared.name})
    elif is_removed:
        say(f"Removed {shared.name}.")


@share_command.command("trust")
@click.argument("name")
@click.option("--undo", is_flag=True, help="Send what arrives from now on to review.")
@options.yes
@options.as_json
@pass_context
def trust_command(context: Context, name: str, undo: bool, yes: bool, as_json: bool) -> None:
    """Accept a store's notes without review, those that wait included. The name `.` is this repository's notes.

    \b
    Example:
      hardwon share trust team
    """
    context.require_person("trust a store")
    sharing = Sharing(context.handle())
    shared = sharing.find_store_or_repository(name)
    title = shared.name or "this repository"
    waiting = [] if undo else sharing.waiting_from(shared)
    if not undo:
        plan = [f"Whoever can write to {title} will reach your agents without your review."]
        plan += [f"This accepts {counted(len(waiting), 'candidate')}:"] if waiting else []
        plan += first_lines([f"  {note.id[:SHORT_ID]}  {note.headline}" for note in waiting])
        say("\n".join(plan), err=as_json)
    is_agreed = confirm("Trust it?", yes=yes or undo)
    accepted = sharing.set_trust(shared, not undo, waiting) if is_agreed else 0
    if as_json:
        print_json({"name": name, "trusted": not undo if is_agreed else bool(shared.trusted), "accepted": accepted})
    elif is_agreed:
        also = f", and accepted {counted(accepted, 'candidate')}" if accepted else ""
        say(f"Notes from {title} now wait for review." if undo else f"Trusted {title}{also}.")


@share_command.command("delete")
@click.argument("note_ids", metavar="ID...", nargs=-1, required=True)
@_timeout
@options.yes
@options.as_json
@pass_context
def delete_command(context: Context, note_ids: tuple[str, ...], timeout: float, yes: bool, as_json: bool) -> None:
    """Delete shared notes for everyone, and erase them here. The store's history still holds them.

    \b
    Example:
      hardwon share delete 3fa9c2d1
    """
    context.require_person("delete a note for everyone")
    sharing = Sharing(context.handle())
    deletion = sharing.plan_deletion(note_ids)
    notes, stores = deletion.headlines, deletion.stores
    # With --yes, the output may go to a log, which must not become another copy.
    plan = [f"DELETE {note_id[:SHORT_ID]}  {'' if yes else headline}".rstrip() for note_id, headline in notes.items()]
    plan += [f"FROM   {shared.name} ({shared.url}), and from this machine" for shared in stores]
    plan += [f"DELETE the damaged store in {folder}" for folder in deletion.damaged_folders]
    plan += ["KEEP   git's history; whoever accepted it and does not trust the store keeps it, archived"]
    say("\n".join(plan), err=as_json)
    if is_deleted := confirm("Delete for everyone? This cannot be undone.", yes=yes):
        sharing.delete(deletion, timeout=timeout)
    if as_json:
        print_json({"deleted": is_deleted, "ids": list(notes), "stores": [shared.name for shared in stores]})
    elif is_deleted:
        say(f"Deleted {counted(len(notes), 'note')} for everyone.")
