"""What agents would have been told in past sessions."""

from hardwon.engine.api.handle import Subject, bound_to_store
from hardwon.engine.jobs.replay import Replay, ReplayedRecall, replay_transcripts

__all__ = ["Replay", "ReplayedRecall", "Replays"]


class Replays(Subject):
    run = bound_to_store(replay_transcripts)
