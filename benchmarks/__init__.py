"""Measurements of speed, memory and quality. docs/benchmarks.md gives the method of each."""
