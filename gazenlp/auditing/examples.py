"""Reading a user's labelled examples.

An example is a row with `tokens`, and either one `label` or `labels` with one for each token.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path

from gazenlp.arguments import argument
from gazenlp.auditing.labels import (
    count_labels,
    labels_of,
    refuse_lookalikes,
    refuse_missing_numbers,
    refuse_regression,
    standard_label,
)
from gazenlp.errors import InputError
from gazenlp.lines import name_of
from gazenlp.tables.cells import is_table_file, read_columns
from gazenlp.tables.columns import Layout, TableSource, check_user_columns, header_key
from gazenlp.tables.conll import read_conll
from gazenlp.tables.table import Table
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import check_limits, split_words
from gazenlp.text.vectors import Row

COLUMNS = {name: [name] for name in ("text", "label", "tokens", "labels")}

NumberedRows = Iterator[tuple[object, Row]]  # each with the line that it starts on


def open_sources(sources: Sequence[TableSource], layout: Layout) -> list[Table | Path]:
    """Read the sources that are tables, and check that each named column is in one of them."""
    opened = [_open(source, layout) for source in sources]
    tables = [source for source in opened if isinstance(source, Table)]
    if len(tables) == len(opened):
        _check_named_columns(tables, layout)
    return opened


def _check_named_columns(tables: list[Table], layout: Layout) -> None:
    """Refuse a column that the user named, unless it is one of ours and some table has it."""
    for column, header in layout.named.items():
        tables_with_column = (
            table for table in tables if header_key(table.headers.get(column)) == header_key(header)
        )
        one_column = Layout({column: header})
        check_user_columns(one_column, COLUMNS, tables[0], next(tables_with_column, None))


def _open(source: TableSource, layout: Layout) -> Table | Path:
    """Return a table, or the path of a CoNLL file: any file that is not named like a table.

    A source that has been opened already is returned as it is.
    """
    if isinstance(source, str):
        source = Path(source)
    if isinstance(source, Path) and not is_table_file(source):
        return source
    return read_columns(source, "the table", COLUMNS, required=[], layout=layout, prose=["text"])


def read_examples(
    source: TableSource, layout: Layout, left_out: Counter[str] | None = None
) -> list[Row]:
    """Return the checked examples of a DataFrame, a table's file or a CoNLL file.

    Blank texts and blank tokens are left out, and counted in `left_out`.
    """
    left_out = Counter() if left_out is None else left_out
    opened = _open(source, layout)
    if isinstance(opened, Table):
        name = opened.file
        examples = _table_examples(opened, layout, left_out)
    else:
        name = name_of(opened)
        examples = _conll_examples(opened, layout, left_out)

    rows = []
    first_lines: dict[str, object] = {}
    for line, row in examples:
        if not row["tokens"]:
            left_out["blank texts"] += 1
            continue
        if not all(labels_of(row)):
            raise InputError.at(name, line, "a label is blank; write _ for one that is not scored")
        check_limits(row["tokens"], name, line)
        rows.append(row)
        for label in labels_of(row):
            first_lines.setdefault(label, line)

    label_counts = count_labels(rows)
    if not label_counts:
        raise InputError.at(name, None, "it has no text with a label to score")
    refuse_missing_numbers(label_counts, name)
    refuse_regression(label_counts, name)
    refuse_lookalikes(label_counts, name, first_lines)
    warn_unless_english((token for row in rows for token in row["tokens"]), name)
    return rows


def _conll_examples(file: Path, layout: Layout, left_out: Counter[str]) -> NumberedRows:
    """Yield a CoNLL file's sentences. `text` and `label` may name its two columns too."""
    meanings = {"tokens": "tokens", "text": "tokens", "labels": "labels", "label": "labels"}
    for name in layout.named:
        if name not in meanings:
            cause = f"{name} is not one of our columns, which are tokens and labels"
            raise InputError.at(name_of(file), None, cause)
    columns = {meanings[name]: column for name, column in layout.named.items()}
    standard = cache(standard_label)
    for sentence in read_conll(file, layout.encoding, columns, left_out):
        labels = [standard(label) for label in sentence.labels]
        yield sentence.lines[0], {"tokens": sentence.tokens, "labels": labels}


def _table_examples(table: Table, layout: Layout, left_out: Counter[str]) -> NumberedRows:
    """Yield a table's examples, with a label for each token or one for each text.

    A table with both kinds of column is read as tokens, unless the user named `text` or `label`.
    """
    has_tokens = "tokens" in table and "labels" in table
    has_texts = "text" in table and "label" in table
    texts_are_named = "text" in layout.named or "label" in layout.named
    if has_texts and (texts_are_named or not has_tokens):
        return _labelled_texts(table)
    if has_tokens:
        return _labelled_tokens(table, left_out)
    expected = ["tokens", "labels"] if "tokens" in table else ["text", "label"]
    option = argument("columns", {name: "HEADER" for name in expected if name not in table})
    cause = "it needs the columns text and label, or tokens and labels"
    raise InputError.at(table.file, None, f"{cause}; name others with {option}")


def _labelled_texts(table: Table) -> NumberedRows:
    texts = table.text("text")
    labels = table.values("label").map(cache(standard_label))
    are_lists = labels.str.fullmatch(r"\[.*[\s,].*\]")  # such as [0, 1] or [O B-PER]
    advice = "for a label on each token, name the columns tokens and labels"
    table.refuse_value("label", are_lists, f"but a text has one label; {advice}")
    for line, text, label in zip(texts.index, texts, labels, strict=True):
        yield line, {"tokens": split_words(text), "label": label}


def _labelled_tokens(table: Table, left_out: Counter[str]) -> NumberedRows:
    standard = cache(standard_label)
    token_lists = table.lists("tokens")
    label_lists = table.lists("labels")
    for line, tokens, labels in zip(token_lists.index, token_lists, label_lists, strict=True):
        if len(tokens) != len(labels):
            raise InputError.at(table.file, line, f"{len(tokens)} tokens have {len(labels)} labels")
        if not all(tokens):
            left_out["blank tokens"] += tokens.count("")
            labels = list(compress(labels, tokens))
            tokens = [token for token in tokens if token]
        yield line, {"tokens": tokens, "labels": [standard(label) for label in labels]}
