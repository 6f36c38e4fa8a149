"""Memories as text for an agent, and the frame that marks such text as a quotation."""

from hardwon.engine.privacy.tags import without_frame_tags
from hardwon.engine.search.quoting import estimate_tokens, framed, hit_text, time_of

__all__ = ["estimate_tokens", "framed", "hit_text", "time_of", "without_frame_tags"]
