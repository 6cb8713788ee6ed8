"""A module for each task: its section of params.yaml, its loss, its runs and its comparisons."""
