"""What `compress` and `paraphrase` share: loading a model once, and feeding it sentences."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate, tee
from pathlib import Path
from typing import Any, TypeVar

from gazenlp.corpora.settings import VectorOrigin
from gazenlp.errors import InputError
from gazenlp.predict.batches import Examples
from gazenlp.predict.modules import word_vectors
from gazenlp.predict.rules import guided
from gazenlp.tables.texts import Text
from gazenlp.text.sentences import in_chunks, straighten, tokens_of
from gazenlp.weights.checkpoint import kind_of, load, shipped
from gazenlp.weights.networks import KINDS, load_adapted, load_compressor, load_paraphraser

Output = TypeVar("Output")

MODEL_NAMES = {"compression": "compressor", "paraphrase": "paraphraser"}  # as their files are named
SMALL_MODEL_LOADERS = {"compression": load_compressor, "paraphrase": load_paraphraser}
MAX_QUOTED = 60  # characters of a sentence, in a warning


class Rewritten(list[Any]):
    """A list with a result for each sentence.

    Only if the input was a word table, it also has `ids`: the row of each sentence's first word.
    """

    def __init__(self, text: Text, results: Iterable[Any]) -> None:
        super().__init__(results)
        if text.table is not None:
            sentences = list(text.sentences)
            first_rows = list(accumulate(map(len, sentences), initial=0))[:-1]
            self.ids = text.rows(sentences).iloc[first_rows].reset_index(drop=True)


def rewriter(
    task: str, checkpoint: str | Path | None, backbone: str | Path | None
) -> tuple[Any, dict[str, Any]]:
    """Load a model, and return it with its settings. A file is read again only if it has changed.

    Args:
        task: "compression" or "paraphrase".
        checkpoint: A file, "large" for the shipped adapter, or None for the shipped small model.
        backbone: A folder that holds an adapter's backbone, or None to download that.
    """
    path = _checkpoint_path(task, checkpoint)
    is_adapter = kind_of(path) == KINDS[task]
    backbone_folder = None
    if backbone:
        if not is_adapter:
            raise InputError.at(backbone, None, "only the large model has a backbone")
        if not Path(backbone).is_dir():
            raise InputError.at(backbone, None, "it is no folder")
        backbone_folder = str(Path(backbone).resolve())
    file_version = (path.resolve(), path.stat().st_ctime_ns)
    return _load_cached(task, path, is_adapter, backbone_folder, file_version)


def _checkpoint_path(task: str, checkpoint: str | Path | None) -> Path:
    if not checkpoint:
        return shipped(MODEL_NAMES[task])
    if str(checkpoint) == "large" and not Path("large").is_file():
        return shipped(f"{MODEL_NAMES[task]}_large")
    return Path(checkpoint)


@lru_cache(maxsize=4)
def _load_cached(
    task: str, path: Path, is_adapter: bool, backbone: str | None, file_version: object
) -> Any:
    """Load a model. `file_version` only keeps the cache from answering for another file."""
    loader: Any = SMALL_MODEL_LOADERS[task]
    if is_adapter:
        loader = partial(load_adapted, task=task, backbone=backbone)
    return load(loader, path, MODEL_NAMES[task])


def warn_about(sentence: str, cause: str) -> None:
    """Warn the user about one sentence, and quote its beginning."""
    if len(sentence) > MAX_QUOTED:
        sentence = sentence[:MAX_QUOTED] + "…"
    warnings.warn(f"{sentence}: {cause}", stacklevel=2)


def rewrite_nonblank(
    rewrite: Callable[[Iterable[list[str]]], Iterator[Output]],
    sentences: Iterable[list[str]],
    blank_output: Callable[[list[str]], Output],
) -> Iterator[Output]:
    """Yield one output for each sentence, although `rewrite` sees only those that are not blank."""
    for_model, for_output = tee(sentences)
    outputs = rewrite(words for words in for_model if tokens_of(words))
    for words in for_output:
        yield next(outputs) if tokens_of(words) else blank_output(words)


def chunks_with_examples(
    sentences: Iterable[list[str]], model: Any, settings: dict[str, Any]
) -> Iterator[tuple[list[list[str]], Examples]]:
    """Yield the sentences in chunks, each with the model's input for it.

    That input has the word vectors and the kind of saliency that the model was trained with.
    """
    vector_origin_json = VectorOrigin(**settings["vectors"]).model_dump_json()
    for chunk in in_chunks(sentences):
        rows = [
            {"tokens": tokens_of(words), "source_text": straighten(" ".join(words))}
            for words in chunk
        ]
        vocabulary = {token for row in rows for token in row["tokens"]}
        vocabulary.update(settings.get("vocabulary", ()))  # what a paraphraser can write
        look_up = word_vectors(vector_origin_json, Path.cwd())
        vectors = look_up(sorted(vocabulary))
        yield chunk, guided(rows, vectors, model.guide, settings)
