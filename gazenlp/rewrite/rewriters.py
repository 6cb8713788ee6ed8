"""What `compress` and `paraphrase` share: loading a model once, and feeding it sentences."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import tee
from pathlib import Path
from typing import Any, TypeVar

from gazenlp.corpora.settings import VectorOrigin
from gazenlp.errors import InputError
from gazenlp.predict.batches import Examples
from gazenlp.predict.modules import word_vectors
from gazenlp.predict.rules import guided
from gazenlp.text.sentences import in_chunks, straighten, tokens_of
from gazenlp.weights.checkpoint import kind_of, load, shipped
from gazenlp.weights.networks import KINDS, load_adapted, load_compressor, load_paraphraser

SMALL = {
    "compression": ("compressor", load_compressor),
    "paraphrase": ("paraphraser", load_paraphraser),
}

T = TypeVar("T")


def is_large(checkpoint: str | Path | None) -> bool:
    return str(checkpoint) == "large" and not Path("large").is_file()


def rewriter(
    task: str, checkpoint: str | Path | None, backbone: str | Path | None
) -> tuple[Any, dict[str, Any]]:
    """The model and its settings. It is read again only if its file has changed."""
    name = SMALL[task][0] + "_large" * is_large(checkpoint)
    path = Path(checkpoint) if checkpoint and not is_large(checkpoint) else shipped(name)
    adapted = kind_of(path) == KINDS[task]
    if backbone and not (adapted and Path(backbone).is_dir()):
        cause = "it is no folder" if adapted else "only the large model has a backbone"
        raise InputError.at(backbone, None, cause)
    folder = str(Path(backbone).resolve()) if backbone else None
    return _loaded(task, path, adapted, folder, path.resolve(), path.stat().st_ctime_ns)


@lru_cache(maxsize=4)
def _loaded(task: str, path: Path, adapted: bool, backbone: str | None, *stamp: object) -> Any:
    name, small = SMALL[task]
    loader: Any = partial(load_adapted, task=task, backbone=backbone) if adapted else small
    return load(loader, path, name)


def line_for_line(
    rewrite: Callable[[Iterable[list[str]]], Iterator[T]], sentences: Iterable[list[str]], blank: T
) -> Iterator[T]:
    """A sentence of no words, which is a blank line, passes the model by."""
    ahead, behind = tee(sentences)
    for output in rewrite(filter(None, ahead)):
        while not next(behind):
            yield blank
        yield output
    yield from (blank for _ in behind)


def in_examples(
    sentences: Iterable[list[str]], model: Any, settings: dict[str, Any]
) -> Iterator[tuple[list[list[str]], Examples]]:
    """Chunks of sentences, with the vectors and the u that the model was trained on."""
    origin = VectorOrigin(**settings["vectors"]).model_dump_json()
    for chunk in in_chunks(sentences):
        rows = [{"tokens": tokens_of(w), "source_text": straighten(" ".join(w))} for w in chunk]
        tokens = {token for row in rows for token in row["tokens"]}
        look_up = word_vectors(origin, Path.cwd())
        vectors = look_up(sorted(tokens.union(settings.get("vocabulary", ()))))
        yield chunk, guided(rows, vectors, model.guide, settings)
