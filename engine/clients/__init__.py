"""Each agent client's payload and transcript formats."""
