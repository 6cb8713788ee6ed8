"""`gazenlp saliency` from a fresh process, and call by call."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.process import COMMAND, ROOT, measured
from benchmarks.text import sentences

SENTENCES, CALLS, TURNS = 10_000, 1000, 2

_CALLS = """
import sys, time, gazenlp
lines = open(sys.argv[1]).read().splitlines()
options = {"measures": "all"} if sys.argv[2:] else {}
gazenlp.saliency("\\n".join(lines), lines=True, **options)
for texts in (["\\n".join(lines)], lines):
    start = time.process_time()
    for text in texts:
        gazenlp.saliency(text, lines=True, **options)
    print(time.process_time() - start, file=sys.stderr)
"""


def _write(path: Path, count: int) -> Path:
    path.write_text("".join(" ".join(words) + "\n" for words in sentences(count)))
    return path


def speed() -> pd.DataFrame:
    with TemporaryDirectory() as name:
        line, book = _write(Path(name, "line.txt"), 1), _write(Path(name, "book.txt"), SENTENCES)
        words = len(book.read_text().split())
        runs = [
            (label, file, *measured(ROOT, COMMAND, "saliency", file, *options)[:2])
            for _ in range(TURNS)
            for label, options in {"default": [], "all": ["--measures", "all"]}.items()
            for file in (line, book)
        ]
    best = (
        pd.DataFrame(runs, columns=["measures", "file", "seconds", "gb"])
        .groupby(["file", "measures"], sort=False)
        .min()
    )
    long, rate = best.loc[book], words / best.loc[book, "seconds"]
    table = {
        "seconds for one sentence": best.loc[line, "seconds"].map("{:.1f}".format),
        "words a second": rate.map("{:,.0f}".format),
        "peak memory (GB)": long["gb"].map("{:.2f}".format),
    }
    return pd.DataFrame(table).reset_index()


def calls() -> pd.DataFrame:
    rows = []
    with TemporaryDirectory() as name:
        text = _write(Path(name, "lines.txt"), CALLS)
        for label, options in {"default": [], "all": ["all"]}.items():
            one, many = map(float, measured(ROOT, _CALLS, text, *options)[2].split())
            rows.append((label, f"{one:.2f}", f"{many:.2f}", f"{many / one:.1f}"))
    return pd.DataFrame(rows, columns=["measures", "one call (s)", f"{CALLS:,} calls (s)", "ratio"])


def tsm_card() -> pd.DataFrame:
    """The shipped TSM on the test texts, beside word length. It needs the prepared corpora."""
    from benchmarks.gaze import evaluate, length
    from gazenlp.weights.checkpoint import shipped
    from lib.pipeline import Pipeline
    from lib.report.tables import marked
    from lib.tasks import saliency

    groups = {name: [data] for name, data in Pipeline().datasets("gaze").items() if data["test"]}
    predictors = {"length": length, "TSM": saliency.tsm_times(shipped("tsm"))}
    scores = {name: evaluate(p, groups).set_index("corpus") for name, p in predictors.items()}
    table = {f"ρ, {name}": s["word_rho"].map("{:.3f}".format) for name, s in scores.items()}
    table |= {f"divergence, {name}": s["jsd"].map("{:.4f}".format) for name, s in scores.items()}
    return marked(pd.DataFrame(table).reset_index())
