"""Which sessions made a commit, a file or a line."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.authorship.why import Author, Authorship, explain, explain_file, sessions_of_commit

__all__ = ["Author", "Authorship", "Why"]


class Why(Subject):
    explain = bound(explain)
    explain_file = bound(explain_file)
    sessions_of_commit = bound(sessions_of_commit)
