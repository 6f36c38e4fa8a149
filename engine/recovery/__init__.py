"""Sets a damaged store aside, and salvages what it holds."""
