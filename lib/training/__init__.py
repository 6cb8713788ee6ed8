"""One training loop, and the cache and scheduler of runs."""
