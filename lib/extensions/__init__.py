"""Our own experiments, one module each. The two papers are in lib/tasks/."""
