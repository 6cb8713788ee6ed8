"""The shipped checkpoints with their cards, and the reading of any checkpoint."""
