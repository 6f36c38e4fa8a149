"""The read gate: who is asking, and what they may see."""
