"""Takes notes to other machines and people, through git."""
