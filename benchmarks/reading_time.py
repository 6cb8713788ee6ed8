"""The speed of `gazenlp saliency`, from a fresh process and call by call; and the TSM's card."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.process import COMMAND, ROOT, measured
from benchmarks.text import sentences

SENTENCES = 10_000  # in the long text
CALLS = 1000  # the sentences that are given in one call, and then one at a time
REPEATS = 2  # of each command, of which the best counts

# It prints the CPU seconds for one call with all lines, and then those for a call for each line.
_TIME_CALLS = """
import sys, time, gazenlp
lines = open(sys.argv[1]).read().splitlines()
measures = sys.argv[2:]
whole_text = "\\n".join(lines)
gazenlp.saliency(whole_text, lines=True, measures=measures)  # load the model and fill the caches
for texts in ([whole_text], lines):
    start = time.process_time()
    for text in texts:
        gazenlp.saliency(text, lines=True, measures=measures)
    print(time.process_time() - start, file=sys.stderr)
"""


def _write_sentences(path: Path, count: int) -> Path:
    lines = [" ".join(words) + "\n" for words in sentences(count)]
    path.write_text("".join(lines))
    return path


def _best_run(file: Path, options: list[str]) -> tuple[float, float]:
    """Return the least CPU seconds and the least peak gigabytes of several runs of the command."""
    runs = [measured(ROOT, COMMAND, "saliency", file, *options) for _ in range(REPEATS)]
    seconds, gigabytes, *_ = zip(*runs, strict=True)
    return min(seconds), min(gigabytes)


def speed() -> pd.DataFrame:
    """Measure the command's time on one sentence, and its speed and memory on a long text."""
    rows = []
    with TemporaryDirectory() as folder:
        short_text = _write_sentences(Path(folder, "line.txt"), 1)
        long_text = _write_sentences(Path(folder, "book.txt"), SENTENCES)
        word_count = len(long_text.read_text().split())
        for label, options in {"default": [], "all": ["--measures", "all"]}.items():
            short_seconds, _ = _best_run(short_text, options)
            long_seconds, gigabytes = _best_run(long_text, options)
            row = {
                "measures": label,
                "seconds for one sentence": f"{short_seconds:.1f}",
                "words a second": f"{word_count / long_seconds:,.0f}",
                "peak memory (GB)": f"{gigabytes:.2f}",
            }
            rows.append(row)
    return pd.DataFrame(rows)


def calls() -> pd.DataFrame:
    """Compare one Python call on many sentences with a call for each of them."""
    rows = []
    with TemporaryDirectory() as folder:
        text = _write_sentences(Path(folder, "lines.txt"), CALLS)
        for label, measures in {"default": [], "all": ["all"]}.items():
            _, _, printed = measured(ROOT, _TIME_CALLS, text, *measures)
            one_call, many_calls = map(float, printed.split())
            row = {
                "measures": label,
                "one call (s)": f"{one_call:.2f}",
                f"{CALLS:,} calls (s)": f"{many_calls:.2f}",
                "ratio": f"{many_calls / one_call:.1f}",
            }
            rows.append(row)
    return pd.DataFrame(rows)


def tsm_card() -> pd.DataFrame:
    """Score the shipped TSM and word length on the test texts. This needs the prepared corpora."""
    from benchmarks.gaze import evaluate, length
    from gazenlp.weights.checkpoint import shipped
    from lib.pipeline import Pipeline
    from lib.report.tables import marked
    from lib.tasks import saliency

    corpora = Pipeline().datasets("gaze")
    groups = {name: [data] for name, data in corpora.items() if data["test"]}
    predictors = {"length": length, "TSM": saliency.tsm_times(shipped("tsm"))}
    scores = {
        name: evaluate(predictor, groups).set_index("corpus")
        for name, predictor in predictors.items()
    }
    columns = {}
    for name, table in scores.items():
        columns[f"ρ, {name}"] = table["word_rho"].map("{:.3f}".format)
    for name, table in scores.items():
        columns[f"divergence, {name}"] = table["jsd"].map("{:.4f}".format)
    return marked(pd.DataFrame(columns).reset_index())
