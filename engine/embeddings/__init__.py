"""Local models, and the vectors that they give to memories."""
