"""`python -m benchmarks [NAME ...]` writes a table for each into benchmarks/results/."""

import sys
from pathlib import Path

from benchmarks import predictability, simulator, streams, training
from lib.report.markdown import publish

BENCHMARKS = {
    "simulator": simulator.speed,
    "news": streams.news,
    "saliency": streams.saliency,
    "training": training.throughput,
    "grid": training.grid,
    "sizes": training.paper_sizes,
}
ON_REQUEST = {"predictability": predictability.trial}  # it needs the corpora and a download

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        path = Path(__file__).parent / "results" / f"{name}.md"
        print(f"{name}\n{publish(path, (BENCHMARKS | ON_REQUEST)[name]()).data}\n", flush=True)
