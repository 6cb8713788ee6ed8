"""The TSM's pre-training data: news sentences with simulated reading times, as a stream."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import tee
from pathlib import Path

from gazenlp.corpora.gaze import timed_tokens
from gazenlp.corpora.origins import Library
from gazenlp.reading.api import predicted
from gazenlp.reading.inputs import text_passages
from gazenlp.reading.simulator import Simulator
from gazenlp.text.sentences import MAX_WORD, split_sentences, split_words
from gazenlp.text.vectors import LookUp, Row
from lib.data.datasets import Dataset, write_dataset
from lib.data.news import read_articles
from lib.data.settings import Simulation


def _sentences(
    articles: Iterable[list[str]], settings: Simulation, left_out: Counter[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each sentence with its split, which is that of its article."""
    for number, paragraphs in enumerate(articles, start=1):
        split = "train" if number % settings.validation_every else "validation"
        for paragraph in paragraphs:
            for words in split_sentences(split_words(paragraph)):
                if len(words) > settings.max_words or max(map(len, words)) > MAX_WORD:
                    left_out["sentences that are too long"] += 1
                else:
                    yield split, words


def simulated_rows(
    articles: Iterable[list[str]], settings: Simulation, left_out: Counter[str]
) -> Iterator[tuple[str, Row]]:
    """A word's target is its expected total time, a skip counting as 0, capped at `max_ms`."""
    simulator = Simulator(settings.readers, settings.seed, settings.parameters)
    ahead, behind = tee(_sentences(articles, settings, left_out))
    for passage in predicted(text_passages(words for _, words in ahead), settings.language_model):
        times = simulator.sums(passage)["tt"] / settings.readers
        ms = times.clip(max=settings.max_ms).tolist()
        for start, (split, words) in zip(passage.bounds[:-1].tolist(), behind, strict=False):
            yield split, timed_tokens(words, ms[start : start + len(words)])


def simulate_news(
    settings: Simulation, library: Library, vectors: Mapping[str, LookUp], folder: Path
) -> Dataset:
    left_out: Counter[str] = Counter()
    with library.open("of news", settings.news, "text") as found:
        about = {"sources": library.checksums, "simulated": True, "left_out": left_out}
        rows = simulated_rows(read_articles(found), settings, left_out)
        return write_dataset(folder, rows, vectors, about)
