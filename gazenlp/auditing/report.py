"""What an audit found: its comparisons, two answers in words, and a figure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from gazenlp.auditing.comparing import judged_runs, label_counts, macro_f1
from gazenlp.metrics.comparisons import worded

UNIT = "macro F1"
QUESTIONS = {
    "Does gaze help?": ("gaze", "none"),
    "Does it help beyond length and frequency?": ("lexical_gaze", "lexical"),
}
CONTROLS = [("gaze", "shuffled"), ("lexical", "none"), ("gaze", "lexical"), ("oracle", "none")]
PAIRS = [*QUESTIONS.values(), *CONTROLS]
ANSWERS = {"helps": "yes", "negligible": "no", "harms": "no"}
BLIND = "Even the oracle, which knows the labels, shows no gain: this test could not have seen one."
COLOURS = {"helps": "teal", "harms": "red", "negligible": "navy", "too small to tell": "grey"}


def judged_ways(predictions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """From each way's table of `Bench.run`. All of a task's comparisons are one family."""
    tables = {}
    for way, table in predictions.items():
        runs = [column.rpartition("-") for column in table.columns.drop(["example", "label"])]
        counts = {
            (condition, int(seed)): label_counts(table, table[f"{condition}-{seed}"].to_numpy())
            for condition, _, seed in runs
        }
        tables[way] = judged_runs(counts, macro_f1, PAIRS, len(PAIRS) * len(predictions))
    return pd.concat(tables, names=["way"]).reset_index("way").reset_index(drop=True)


@dataclass(frozen=True, repr=False)
class Audit:
    """It prints as its report. `table` has the columns of `compare`, and `way`."""

    table: pd.DataFrame
    about: str = ""  # what was trained and tested on

    def _repr_markdown_(self) -> str:
        rows = {(r["way"], r["condition"], r["against"]): r for r in self.table.to_dict("records")}
        paragraphs = []
        for question, pair in QUESTIONS.items():
            answers, lines = [], []
            for way in self.table["way"].unique():
                verdict, note = rows[way, *pair]["verdict"], ""
                if verdict != "helps" and not rows[way, "oracle", "none"]["low_corrected"] > 0:
                    verdict, note = "", BLIND
                elif verdict == "helps" and pair[0] == "gaze":
                    note = worded(rows[way, "gaze", "shuffled"], UNIT)
                answers.append(f"By `{way}`, {ANSWERS.get(verdict, 'this test cannot tell')}.")
                lines.append(f"- By `{way}`: {worded(rows[way, *pair], UNIT)} {note}".strip())
            paragraphs += [f"**{question}** {' '.join(answers)}", "\n".join(lines)]
        return "\n\n".join([*paragraphs, self.about]).strip()

    def __repr__(self) -> str:
        return self._repr_markdown_().replace("**", "")

    def plot(self) -> Any:
        """A matplotlib figure."""
        return plot_tasks({"": self.table})


def plot_tasks(tables: Mapping[str, pd.DataFrame]) -> Any:
    """Tasks by ways: each difference with its corrected interval. The oracle's is in the title."""
    import matplotlib.pyplot as plt

    ways = next(iter(tables.values()))["way"].unique()
    size = 2.4 + 2.5 * len(ways), 1 + 1.35 * len(tables)
    figure = plt.figure(figsize=size, layout="constrained")
    axes = figure.subplots(len(tables), len(ways), sharex="row", sharey=True, squeeze=False)
    for line, (task, table) in zip(axes, tables.items(), strict=True):
        line[0].set(ylabel=task, ylim=(len(PAIRS) - 1.5, -0.5))
        for ax, way in zip(line, ways, strict=True):
            *rows, oracle = table[table["way"] == way].itertuples()
            ax.set_title(f"{way} (oracle {oracle.difference:+.0f})", size="medium")
            ax.axvline(0, color="black", linewidth=0.6)
            for row in rows:
                name, colour = f"{row.condition} − {row.against}", COLOURS.get(row.verdict, "grey")
                ax.plot([row.low_corrected, row.high_corrected], [name, name], color=colour)
                ax.plot(row.difference, name, "o", color=colour)
    marks = [plt.Line2D([], [], marker="o", color=colour) for colour in COLOURS.values()]
    title = f"difference in {UNIT}, with its corrected 95% interval"
    figure.legend(marks, COLOURS, title=title, loc="outside lower center", ncols=4, frameon=False)
    return figure
