"""Speed and memory, as ratios within one run. docs/benchmarks.md gives the method of each."""
