"""Tables and differences as a reader wants them: rounded, and in sentences."""

from collections.abc import Iterable, Mapping
from itertools import compress

import pandas as pd
from IPython.display import Markdown

from gazenlp.text.vectors import Row
from lib.metrics.comparisons import Experiment
from lib.metrics.intervals import bootstrap

POSITIVE_CONTROL = {"oracle": "oracle (positive control)"}
RESAMPLES = 2000


def tidy(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    """For showing: a dash for what is missing, no minus on a zero, and `45 M` for 45000000.0."""

    def column(values: pd.Series) -> pd.Series:
        known = values.dropna()
        if not pd.api.types.is_float_dtype(values) and not pd.api.types.is_integer_dtype(values):
            text = known.replace(POSITIVE_CONTROL)
        elif known.abs().max() >= 1e6:
            text = (known / 1e6).map("{:.3g} M".format)
        else:
            text = known.map(f"{{:z,.{0 if (known % 1 == 0).all() else digits}f}}".format)
        return text.astype(object).reindex(values.index, fill_value="–")

    texts = table.reset_index(drop=True).apply(column).set_axis(table.index)
    return texts.rename(index=POSITIVE_CONTROL)


def listed(names: Iterable[object]) -> str:
    """Such as "`a`, `b` and `c`"."""
    *others, last = [f"`{name}`" for name in names] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def paragraphs(*texts: str) -> Markdown:
    """Those that are not empty. Lines and indentation within one count as spaces."""
    return Markdown("\n\n".join(" ".join(text.split()) for text in texts if text))


def example_lines(row: Row, outputs: Mapping[str, Iterable[int | str]]) -> list[str]:
    """A line each for the sentence, its reference, and what each model's labels keep of it."""
    shown = {"source": [1] * len(row["tokens"]), "reference": row["keep"], **outputs}
    width = max(map(len, shown))
    return [
        f"{name:{width}}  {' '.join(compress(row['tokens'], map(int, keep)))}"
        for name, keep in shown.items()
    ]


def differences(
    counts: pd.DataFrame, experiment: Experiment, first: str, second: str, metric: str | None = None
) -> list[str]:
    """For each corpus that has both conditions, how far apart they are, and whether by chance."""
    metric = metric or experiment.metric
    both = counts[counts["condition"].isin([first, second])]
    found, sentences = bootstrap(both, experiment.scorer, metric, RESAMPLES), []
    name = POSITIVE_CONTROL.get(first, first)
    for corpus in both["corpus"].unique():
        if (one := found.get((corpus, first))) and (other := found.get((corpus, second))):
            gap = one - other
            (low, high), seeds = gap.interval(), len(gap.observed)
            mean = one.observed[gap.observed.index].mean()  # over the seeds that both have
            side = "beats" if low > 0 else "loses to" if high < 0 else "cannot be told from"
            over = f"over {seeds} seeds" if seeds > 1 else "which is too narrow with one seed"
            sentences.append(
                f"On `{corpus}`, `{name}` **{side}** `{second}`: {mean:.2f} against "
                f"{mean - gap.value:.2f} {experiment.metrics[metric]}. The difference has a 95% "
                f"interval from {low:+z.2f} to {high:+z.2f}, {over}."
            )
    return sentences


def verdicts(comparisons: pd.DataFrame, unit: str) -> list[str]:
    """A sentence for each row of a table of comparisons. The sample's have no verdict."""
    return [
        f"`{POSITIVE_CONTROL.get(row['condition'], row['condition'])}` is "
        f"{row['difference']:+z.2f} points of {unit} from `{row['against']}`"
        + (f": *{row['verdict']}*, {row['rests_on']}." if row["verdict"] else ".")
        for row in comparisons.astype(object).fillna("").to_dict("records")
    ]
