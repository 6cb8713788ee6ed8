"""`gazenlp.audit`: labelled sentences in, and a report out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from gazenlp.auditing.bench import Bench, Design
from gazenlp.auditing.examples import read_examples, split_examples
from gazenlp.auditing.report import Audit, judged_ways
from gazenlp.auditing.signals import WAYS
from gazenlp.errors import InputError
from gazenlp.settings import first_problem
from gazenlp.tables.columns import Layout, Quotes, TableSource


def audit(
    train: TableSource,
    test: TableSource | None = None,
    *,
    way: str | Sequence[str] = tuple(WAYS),
    encoder: str | Path = "sentence-transformers/all-MiniLM-L6-v2",
    seeds: int = 6,
    train_size: int = 500,
    device: str = "cpu",
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
) -> Audit:
    """Find out whether predicted gaze helps a task, and whether beyond length and frequency.

    Args:
        train: A DataFrame or a table with `text` and `label`, or with `tokens` and `labels`; or a
            CoNLL or CoNLL-U file. The label `_` is not scored.
        test: In the same form. Without it, a fifth of `train` is held out.
        way: How gaze enters: `attention`, `feature` or `order`, or several of them.
        encoder: The frozen model, by its name on the Hugging Face hub or its folder.
        seeds: How often each condition is trained, each time on `train_size` sentences drawn anew.
        device: "cuda" for a GPU.
        columns: What the tables call our columns, such as `{"text": "review"}`.
    """
    ways = list(dict.fromkeys([way] if isinstance(way, str) else way))
    if not ways or not set(ways) <= set(WAYS):
        raise InputError(f"way must be among {', '.join(WAYS)}, not {way!r}")
    try:
        design = Design(encoder=str(encoder), seeds=seeds, train_size=train_size)
    except ValidationError as error:
        raise InputError(first_problem(error)[1]) from None
    layout, left_out = Layout(columns, encoding, quotes), Counter[str]()
    rows = read_examples(train, layout)
    splits = split_examples(rows, None if test is None else read_examples(test, layout), left_out)
    bench = Bench(splits, design, device)
    table = judged_ways({name: bench.run(name)[0] for name in ways})
    pool, validated, tested = map(len, (splits["train"], splits["validation"], splits["test"]))
    about = f"Each of {seeds} seeds trained on {min(train_size, pool)} of {pool} sentences. "
    about += f"{validated} others chose the settings, and {tested} were the test."
    about += "".join(f" Left out: {count} {why}." for why, count in (+left_out).items())
    return Audit(table, about)
