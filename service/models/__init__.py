"""Models, and their predictions."""
