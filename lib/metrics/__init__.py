"""Scores. They take predictions and references, and know nothing of models."""
