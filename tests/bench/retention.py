"""Eviction, `gc` and a bundle's round trip, in a store of 50 projects that is twice as old as its retention."""

import os
import sys
import time
from pathlib import Path

from hardwon.engine.base.clock import DAY
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.git.place import Place
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.retention import evict
from hardwon.engine.retention.plan import plan_eviction
from hardwon.engine.retention.sizes import MB, file_bytes, read_sizes
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from tests.bench.measure import cost_of, require_throwaway_home
from tests.bench.stores import fill
from tests.support.isolation import BIN
from tests.support.repos import Repo

PROJECTS = 50


def copy_project(store, count):
    """Repeat the first project under 49 others, each a fortnight older. Only the first's chains could be rebuilt."""
    with store.writing() as db:
        columns = [name for (name,) in rows(db, "SELECT name FROM pragma_table_info('events')")]
        for number in range(1, PROJECTS):
            project, worktree = get_or_create_project(db, Place(f"/work/project-{number}"))
            shift, age, mark = number * count, number * 14 * DAY, f"'{number:02x}' || substr({{}}, 3)"
            own = {"seq": f"seq + {shift}", "id": mark.format("id"), "at": f"at - {age}"}
            own |= {"project": str(project), "worktree": str(worktree), "call_id": "''"}
            db.execute(
                f"INSERT OR IGNORE INTO events SELECT {', '.join(own.get(name, name) for name in columns)} "
                f"FROM events WHERE project = 1;"
                f"INSERT INTO words (rowid, headline, body) SELECT rowid + {shift}, headline, body FROM words "
                f"WHERE rowid BETWEEN 1 AND {count};"
                f"INSERT OR IGNORE INTO chain_events SELECT {mark.format('chain')}, event + {shift} FROM chain_events "
                f"WHERE event <= {count};"
                f"INSERT OR IGNORE INTO chains SELECT {mark.format('id')}, {project}, {worktree}, status, waiting, "
                f"last_at - {age}, state FROM chains WHERE project = 1"
            )
        db.execute("UPDATE progress SET position = ? WHERE job = 'words'", (PROJECTS * count,))
    store.close()


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def evicting(store):
    """Time each batch, since a hook may wait for one."""
    batches, in_turn = [], evict._in_turn

    def watched(*arguments):
        counts, seconds = timed(lambda: in_turn(*arguments))
        batches.append(seconds * 1000)
        return counts

    plan, planning = timed(lambda: plan_eviction(store))
    evict._in_turn = watched
    counts, running = timed(lambda: evict.evict(store, plan, "hardwon"))
    evict._in_turn = in_turn
    batches.sort()
    print(
        f"  {counts.total():,} events: {planning:.1f} s to plan and {running:.1f} s to evict; a batch holds the lock "
        f"for {batches[len(batches) // 2]:.0f} ms (p99 {batches[len(batches) * 99 // 100]:.0f}, most {batches[-1]:.0f})"
    )


def command(name, *arguments, **options):
    cost = cost_of(BIN / "hardwon", *arguments, **options)
    print(f"{name}: {cost.total_ms / 1000:.1f} s, {cost.mib:.0f} MiB")


def main(total=1_000_000):
    require_throwaway_home()
    repo, store, count = Repo.create(Path.home() / "shop"), Store(Home.locate()), total // PROJECTS
    fill(store, repo.path, count)
    index_new_events(store)
    bundle = Path.home() / "shop.hardwon"
    command(f"export of {count:,} events", "project", "export", bundle, "--yes", cwd=repo.path)
    other = os.environ | {"HARDWON_HOME": str(Path.home() / "other machine")}
    command(f"import of that, {bundle.stat().st_size / MB:.1f} MB", "import", bundle, cwd=repo.path, env=other)
    copy_project(store, count)
    reckoned = sum(usage.size for usage in read_sizes(store).values())
    print(f"{total:,} events take {file_bytes(store) / MB:,.0f} MB, and are reckoned at {reckoned / MB:,.0f}")
    command("project list", "project", "list", cwd=repo.path)
    command("capacity", "capacity", cwd=repo.path)
    command("gc's preview", "gc", cwd=repo.path)
    print("by age:")
    evicting(store)
    print(f"  finding nothing due: {timed(lambda: plan_eviction(store))[1]:.1f} s")
    cap = sum(usage.captured for usage in read_sizes(store).values()) * 4 // 5 // MB
    write_private(store.home.config_file, f"retention.max_mb = {cap}".encode())
    print(f"by size, to {cap:,} MB:")
    evicting(store)
    store.close()
    command("gc", "gc", "--yes", cwd=repo.path)
    print(f"the file is now {file_bytes(store) / MB:,.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
