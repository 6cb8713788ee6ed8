"""People's scan paths as prepared data, with a row for each sentence.

A row has the sentence's `tokens`, its `document`, and its `fixations`, which are the three lists
`reader`, `position` and `duration`.
"""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from gazenlp.corpora.gaze_files import corpus_recording
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_scores import fixations_on_words
from gazenlp.tables.recording import Recording
from gazenlp.text.sentences import split_sentences
from gazenlp.text.vectors import Row
from lib.data.datasets import Dataset


def read_corpus(
    name: str, origins: Sequence[Origin], library: Library, left_out: Counter[str]
) -> Recording:
    """Read a corpus's fixations from its first origin, and its words from any further one."""
    file_sets = []
    for origin in origins:
        with library.open(name, origin, "fixations") as corpus_files:
            file_sets.append(corpus_files)
    paths = [path for file_set in file_sets for path in file_set.files]
    all_files = file_sets[0]._replace(files=paths)  # with the first origin's format and encoding
    return corpus_recording(all_files, origins[0], left_out)


def sentence_rows(recording: Recording) -> list[Row]:
    """Cut a recording's texts into sentences, and return a row for each.

    A person's path on a sentence is all their fixations on its words, in the order of time.
    """
    texts = recording.words.groupby("text", sort=False)["word"].agg(list).tolist()
    rows = []
    # Here the column `sentence` numbers whole texts, since they have not been cut yet.
    for text_number, fixations in fixations_on_words(recording).groupby("sentence"):
        fixations = fixations.drop(columns="sentence").astype({"reader": str})
        fixations = fixations.sort_values("reader", kind="stable")
        first_word = 0
        for words in split_sentences(texts[text_number]):
            positions = fixations["position"] - first_word
            is_on_sentence = positions.between(0, len(words) - 1)
            paths = fixations.assign(position=positions)[is_on_sentence].to_dict("list")
            rows.append({"document": text_number, "tokens": words, "fixations": paths})
            first_word += len(words)
    return rows


def fixations_of(corpora: Sequence[Dataset], split: str) -> tuple[pd.DataFrame, Passage]:
    """Return one table of all the fixations in this split of the corpora, and their sentences."""
    sentences: list[list[str]] = []
    tables = []
    for corpus_number, corpus in enumerate(corpora):
        for row in corpus[split]:
            table = pd.DataFrame(row["fixations"])
            tables.append(table.assign(sentence=len(sentences), corpus=corpus_number))
            sentences.append(row["tokens"])
    fixations = pd.concat(tables, ignore_index=True)
    # Two corpora may each have a person of the same name, so the people are numbered anew.
    fixations["reader"] = fixations.groupby(["corpus", "reader"]).ngroup()
    return fixations, Passage.of(sentences)
