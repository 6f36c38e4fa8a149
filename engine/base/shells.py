"""The shells whose commands are the person's. An event's `client` is its shell's name."""

SHELLS = ("bash", "zsh", "fish", "pwsh")
