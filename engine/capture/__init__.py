"""Records what agents and shells do as it happens, and answers their hooks."""
