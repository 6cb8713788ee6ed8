"""Measures from fixations; E-Z Reader and its fitting; the learned reader; scan paths' scores."""
