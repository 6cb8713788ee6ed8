"""The text saliency model's pre-training data: news with times that E-Z Reader simulated."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, tee
from pathlib import Path

from gazenlp.corpora.gaze import timed_tokens
from gazenlp.corpora.origins import Library
from gazenlp.reading.api import with_predictability
from gazenlp.reading.inputs import text_passages
from gazenlp.reading.simulator import Simulator
from gazenlp.text.sentences import MAX_WORD, split_sentences, split_words
from gazenlp.text.vectors import LookUp, Row
from lib.data.datasets import Dataset, Provenance, write_dataset
from lib.data.news import read_articles
from lib.data.settings import Simulation


def simulate_news(
    settings: Simulation, library: Library, vectors: Mapping[str, LookUp], folder: Path
) -> Dataset:
    """Let simulated readers read the news, and write the result to `folder` as prepared data."""
    left_out: Counter[str] = Counter()
    with library.open("of news", settings.news, "text") as news_files:
        rows = simulated_rows(read_articles(news_files), settings, left_out)
        provenance = Provenance(sources=library.checksums, simulated=True, left_out=left_out)
        return write_dataset(folder, rows, vectors, provenance)


def simulated_rows(
    articles: Iterable[list[str]], settings: Simulation, left_out: Counter[str]
) -> Iterator[tuple[str, Row]]:
    """Yield the split and the row of each sentence, holding only a few thousand in memory."""
    # The simulator takes many sentences at a time, so it reads ahead in its own copy of the stream.
    to_simulate, to_label = tee(_sentences(articles, settings, left_out))
    times = _reading_times((words for _, words in to_simulate), settings)
    for ms, (split, words) in zip(times, to_label, strict=True):
        yield split, timed_tokens(words, ms)


def _sentences(
    articles: Iterable[list[str]], settings: Simulation, left_out: Counter[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yield the split and the words of each sentence. All those of an article share a split."""
    for number, paragraphs in enumerate(articles, start=1):
        split = "validation" if number % settings.validation_every == 0 else "train"
        for paragraph in paragraphs:
            for words in split_sentences(split_words(paragraph)):
                if len(words) > settings.max_words or max(map(len, words)) > MAX_WORD:
                    left_out["sentences that are too long"] += 1
                else:
                    yield split, words


def _reading_times(sentences: Iterable[list[str]], settings: Simulation) -> Iterator[list[float]]:
    """Yield each sentence's mean total times. A skip counts as 0, and `max_ms` caps a mean."""
    simulator = Simulator(settings.readers, settings.seed, settings.parameters)
    for passage in with_predictability(text_passages(sentences), settings.language_model):
        mean_times = simulator.sums(passage)["tt"] / settings.readers
        capped_times = mean_times.clip(max=settings.max_ms).tolist()
        for start, end in pairwise(passage.bounds.tolist()):
            yield capped_times[start:end]
