"""Notes the staged files that have lately changed far more often than is usual, for the project and for them."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from hardwon.engine.base.clock import DAY, now
from hardwon.engine.git.generated_files import has_generated_name
from hardwon.engine.git.plumbing import output
from hardwon.engine.recall.precheck.staged import Concern, Staged

_DAYS = 14
# How many commits are read at most: of those days, and from before them.
_RECENT, _EARLIER = 150, 300
_FEWEST_CHANGES = 5
_TIMES_OTHERS, _TIMES_ITSELF = 3, 2
# With fewer earlier commits than this, a file has no habit to compare with.
_MIN_EARLIER_COMMITS = 20


def churned_files(staged: Staged) -> Iterator[Concern]:
    files = [file for file in staged.own if not has_generated_name(file.path)]
    if not (staged.head and files):
        return
    listed = output(staged.root, "rev-list", "--timestamp", "--no-merges", f"-n{_RECENT + _EARLIER}", staged.head, "--")
    commits = [line.split() for line in listed.splitlines()]
    recent = [name for at, name in commits if int(at) >= (now() - _DAYS * DAY) // 1000][:_RECENT]
    if len(recent) < _FEWEST_CHANGES:
        return
    changes = _changes(staged.root, recent)
    busy = [file for file in files if changes[file.old_path] >= _FEWEST_CHANGES]
    earlier = [name for _, name in commits if name not in recent][:_EARLIER]
    habit = _changes(staged.root, earlier) if busy and len(earlier) >= _MIN_EARLIER_COMMITS else Counter()
    for file in busy:
        count = changes[file.old_path]
        usual = median([number for path, number in changes.items() if path != file.old_path] or [1])
        # A changelog is always busy.
        is_habit = count * len(earlier) < _TIMES_ITSELF * habit[file.old_path] * len(recent)
        if count >= _TIMES_OTHERS * usual and not is_habit:
            message = f"changed in {count} of the last {len(recent)} commits, all within {_DAYS} days"
            yield Concern("churn", file.path, message)


def _changes(root: str, commits: list[str]) -> Counter[str]:
    form = ("--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "--root")
    return Counter(output(root, "diff-tree", *form, given=commits).split("\0")[:-1])
