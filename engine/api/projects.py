"""Listing, naming, archiving and merging projects."""

from collections import Counter
from dataclasses import dataclass, field, replace

from hardwon.engine.api.handle import Handle, Subject, bound, bound_to_store
from hardwon.engine.git.place import Place, locate
from hardwon.engine.memories.projects import Project, find_project_named, folder_named, list_projects, look_up_project
from hardwon.engine.retention.projects import count_duplicates, join_folder, merge_projects, set_alias, set_archived
from hardwon.engine.retention.sizes import ProjectSize, read_sizes

__all__ = ["MergePlan", "Project", "ProjectSize", "Projects"]


@dataclass(frozen=True, slots=True)
class MergePlan:
    target: Project
    # A place where nothing is stored for the folder yet.
    source: Project | Place
    # By kind: what moves, and what is dropped because the target has it too.
    moved: Counter[str] = field(default_factory=Counter)
    duplicates: Counter[str] = field(default_factory=Counter)


class Projects(Subject):
    listed = bound(list_projects)
    find = bound(find_project_named)
    sizes = bound_to_store(read_sizes)
    set_alias = bound(set_alias)
    set_archived = bound(set_archived)

    def own_seq(self) -> int | None:
        """Return the number of the caller's project, or None while nothing is stored for it."""
        return self._caller.project(self._store)

    def open(self, project: Project) -> Handle:
        """Return a handle that reads only this project."""
        return Handle(self._store, replace(self._caller, place=project.place, all_projects=False))

    def plan_merge(self, source_name: str, target_name: str) -> MergePlan:
        target = self.find(target_name)
        folder = folder_named(self._caller, source_name)
        if folder and look_up_project(self._store, self._caller, source_name) is None:
            return MergePlan(target, locate(folder))
        source = self.find(source_name)
        duplicates = count_duplicates(self._store, source, target)
        counts = self.sizes().get(source.seq, ProjectSize()).counts
        return MergePlan(target, source, counts - duplicates, duplicates)

    def merge(self, plan: MergePlan) -> None:
        if isinstance(plan.source, Project):
            merge_projects(self._store, self._caller, plan.source, plan.target)
        else:
            join_folder(self._store, self._caller, plan.source, plan.target)
