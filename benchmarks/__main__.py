"""`python -m benchmarks [NAME ...]` writes a table for each into benchmarks/results/."""

import sys
from pathlib import Path

from benchmarks import (
    fitted_pretraining,
    fitting,
    laboratory,
    notebooks,
    predictability,
    reading_time,
    recovery,
    reports,
    rewriting,
    scan_paths,
    simulator,
    streams,
    training,
)
from lib.report.tables import publish

BENCHMARKS = {
    "simulator": simulator.speed,
    "scan_paths": scan_paths.speed,
    "news": streams.news,
    "laboratory": laboratory.speed,
    "word_boxes": laboratory.word_boxes,
    "reports": reports.reports,
    "reading_time": reading_time.speed,
    "reading_time_calls": reading_time.calls,
    "start": rewriting.start,
    "notebooks": notebooks.run_all,
    "training": training.throughput,
    "grid": training.grid,
    "sizes": training.paper_sizes,
}
ON_REQUEST = {  # these need the corpora, or take long
    "predictability": predictability.trial,
    "variation": fitting.variation,
    "scan_intervals": scan_paths.coverage,
    "fitting": fitting.fits,
    "recovery": recovery.recovery,
    "fitted_pretraining": fitted_pretraining.trial,
    "tsm_card": reading_time.tsm_card,
    "compressor_card": rewriting.compressor_card,
    "paraphraser_card": rewriting.paraphraser_card,
    "entailment": rewriting.entailment,
    "everyday_questions": rewriting.everyday_questions,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        path = Path(__file__).parent / "results" / f"{name}.md"
        print(f"{name}\n{publish(path, (BENCHMARKS | ON_REQUEST)[name]()).data}\n", flush=True)
