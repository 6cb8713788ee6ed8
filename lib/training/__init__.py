"""One training loop, and the jobs, records and workers that see to it that no run is repeated."""
