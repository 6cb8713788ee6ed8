"""What `compress` and `paraphrase` share: loading a model once, and feeding it sentences."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate, tee
from pathlib import Path
from typing import Any

from gazenlp.corpora.settings import VectorOrigin
from gazenlp.errors import InputError
from gazenlp.predict.batches import Examples
from gazenlp.predict.modules import word_vectors
from gazenlp.predict.rules import guided
from gazenlp.tables.texts import Text
from gazenlp.text.sentences import in_chunks, straighten, tokens_of
from gazenlp.weights.checkpoint import kind_of, load, shipped
from gazenlp.weights.networks import KINDS, load_adapted, load_compressor, load_paraphraser

SMALL = {
    "compression": ("compressor", load_compressor),
    "paraphrase": ("paraphraser", load_paraphraser),
}


class Rewritten(list[Any]):
    """A result for each sentence. For a word table, `ids` has those of each one's first word."""

    def __init__(self, text: Text, results: Iterable[Any]) -> None:
        super().__init__(results)
        if text.table is not None:
            *firsts, _ = accumulate(map(len, text.sentences), initial=0)
            self.ids = text.rows(list(text.sentences)).iloc[firsts].reset_index(drop=True)


def rewriter(
    task: str, checkpoint: str | Path | None, backbone: str | Path | None
) -> tuple[Any, dict[str, Any]]:
    """The model and its settings. It is read again only if its file has changed."""
    large = str(checkpoint) == "large" and not Path("large").is_file()
    name = SMALL[task][0] + "_large" * large
    path = Path(checkpoint) if checkpoint and not large else shipped(name)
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


def note(text: str, cause: str) -> None:
    warnings.warn(f"{text[:60]}{'…' * (len(text) > 60)}: {cause}", stacklevel=2)


def line_for_line(
    rewrite: Callable[..., Iterator[Any]], sentences: Iterable[list[str]], blank: Callable[..., Any]
) -> Iterator[Any]:
    """A sentence of no characters, such as a blank line, passes the model by."""
    ahead, behind = tee(sentences)
    outputs = rewrite(filter(tokens_of, ahead))
    return (next(outputs) if tokens_of(words) else blank(words) for words in behind)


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
