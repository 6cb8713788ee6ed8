"""The scores in the cards of `compress` and `paraphrase`, and how long the commands start for."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.process import COMMAND, ROOT, measured, released
from gazenlp.predict.batches import look_inside
from gazenlp.predict.rules import guided
from gazenlp.rewrite.compression import compressions, shorten
from gazenlp.rewrite.grammar import Grammar, grammar_of, parse
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.paraphrase import paraphrases
from gazenlp.rewrite.rewriters import in_examples, rewriter
from gazenlp.text.detokenize import detokenize
from lib.data.datasets import Dataset
from lib.metrics.compression import micro_f1
from lib.metrics.paraphrase import pair_counts, paraphrase_scores
from lib.pipeline import Pipeline
from lib.tasks.compression import predict_keep

MODELS = {"small": None, "large": "large"}
NO_GRAMMAR = Grammar([], [], [])
CHECKED = 300  # pairs for the default paraphrase, whose search is slow
TURNS = 3


def _token_labels(row: dict, sentence: Sentence, kept: np.ndarray) -> list[int]:
    """A token of the corpus stays if most of its characters do."""
    written = kept[[character != " " for character in sentence.text]]
    parts = np.split(written, np.cumsum([len(token) for token in row["tokens"]])[:-1])
    return [int(part.mean() > 0.5) for part in parts]


def _as_text(rows: list[dict], ratio: float | None) -> dict[tuple[str, str], float]:
    """F1 of each way of choosing words, on the corpus's sentences as running text."""
    whole = [Sentence(detokenize(row["tokens"]).split()) for row in rows]
    grammars, bare = list(map(grammar_of, whole, parse(whole))), [NO_GRAMMAR] * len(whole)
    ways = {}
    for name, checkpoint in MODELS.items():
        model, settings = rewriter("compression", checkpoint, None)
        parts = in_examples([sentence.words for sentence in whole], model, settings)
        chances = [chance for _, part in parts for chance, _ in look_inside(model, part)]
        ways |= {
            (name, "`--unconstrained`"): (chances, bare),
            (name, "default"): (chances, grammars),
        }
    if ratio:
        ways["none", "the first words"] = [np.linspace(1, 0, len(c)) for c in chances], bare
    scores = {}
    for way, (chances, rules) in ways.items():
        found = (shorten(*parts, ratio) for parts in zip(whole, chances, rules, strict=True))
        keep = list(map(_token_labels, rows, whole, (one.characters for one in found)))
        scores[way] = micro_f1(rows, keep)
    return scores


def _on_tokens(data: Dataset, split: str) -> dict[tuple[str, str], float]:
    scores = {}
    for name, checkpoint in MODELS.items():
        model, settings = rewriter("compression", checkpoint, None)
        keep = predict_keep(model, guided(data[split], data.vectors(), model.guide, settings))
        scores[name, "the corpus's tokens"] = micro_f1(data[split], keep)
    return scores


def compressor_card() -> pd.DataFrame:
    """It needs the prepared corpora, and the backbone."""
    google, broadcast = map(Pipeline().dataset, ["compression"] * 2, ["google", "broadcast_1"])
    words = [
        keep
        for row in broadcast["train"]
        for token, keep in zip(row["tokens"], row["keep"], strict=True)
        if token[0].isalnum()
    ]
    ratio = round(float(np.mean(words)), 2)
    columns = {
        "Google, validation": _on_tokens(google, "validation"),
        "Google, test": _on_tokens(google, "test") | _as_text(google["test"][:], None),
        f"Broadcast, `--ratio {ratio}`": _as_text(broadcast["test"][:], ratio),
    }
    table = pd.DataFrame(columns).map("{:.1f}".format, na_action="ignore").fillna("")
    table = table.sort_index(level=0, ascending=False, sort_remaining=False)
    return table.rename_axis(["model", "choice"]).reset_index()


def paraphraser_card() -> pd.DataFrame:
    """It needs the prepared corpora, and the backbone."""
    data, rows = Pipeline().dataset("paraphrase", "quora_50k"), []
    cases = [
        ("`--unconstrained --beam 1`", "validation", 1000, {"beam": 1, "unconstrained": True}),
        ("`--unconstrained --beam 1`", "test", None, {"beam": 1, "unconstrained": True}),
        ("default", "validation", CHECKED, {}),
        ("default", "test", CHECKED, {}),
    ]
    for options, split, count, arguments in cases:
        pairs = data[split][:count]
        sources = [pair["source_text"].split() for pair in pairs]
        outputs = {"copy": [" ".join(words) for words in sources]}
        with warnings.catch_warnings(action="ignore"):
            for name, model in MODELS.items():
                outputs[name] = [best for (best,) in paraphrases(sources, model, **arguments)]
        for name, texts in outputs.items():
            scores = paraphrase_scores(pair_counts([], pairs, texts).sum())
            same = np.mean(np.char.lower(texts) == np.char.lower(outputs["copy"]))
            figures = [f"{scores[metric]:.1f}" for metric in ("bleu", "self_bleu", "ibleu")]
            used = options * (name != "copy")
            rows.append([f"{len(pairs):,} of {split}", name, used, *figures, f"{same:.0%}"])
    columns = ["pairs", "model", "options", "BLEU", "self-BLEU", "iBLEU", "unchanged"]
    return pd.DataFrame(rows, columns=columns)


def _everyday(command: str) -> pd.DataFrame:
    """Counts the labels in benchmarks/everyday/, if they are those of the present outputs."""
    path = Path(__file__).with_name("everyday") / f"{command}.tsv"
    table, rows = pd.read_csv(path, sep="\t", quoting=3), []
    for name, own in table.groupby("model", sort=False):
        sources = [text.split() for text in own["input"]]
        with warnings.catch_warnings(action="ignore"):
            if command == "compress":
                outputs = [one.text for one in compressions(sources, MODELS[name])]
            else:
                outputs = [best for (best,) in paraphrases(sources, MODELS[name])]
        if new := [a for a, b in zip(outputs, own["output"], strict=True) if a != b]:
            raise SystemExit(f"{path} has no label for these outputs of the {name} model: {new}")
        same, sound = own["input"] == own["output"], own["sound"] == "yes"
        rows.append([name, len(own), (~same & sound).sum(), same.sum(), (~same & ~sound).sum()])
    columns = ["model", "inputs", "changed, grammatical and true", "unchanged", "faulty"]
    return pd.DataFrame(rows, columns=columns)


def everyday_sentences() -> pd.DataFrame:
    return _everyday("compress")


def everyday_questions() -> pd.DataFrame:
    return _everyday("paraphrase")


def start() -> pd.DataFrame:
    texts = {"compress": "The council approved a new bridge.", "paraphrase": "How can I relax?"}
    runs = []
    with released() as old, TemporaryDirectory() as scratch:
        for command, text in list(texts.items()) * TURNS:
            (file := Path(scratch, "one.txt")).write_text(text)
            for code, folder in {"old": old, "new": ROOT}.items():
                runs.append((command, code, *measured(folder, COMMAND, command, file)[:2]))
    best = pd.DataFrame(runs, columns=["command", "code", "CPU-seconds", "GB"])
    best = best.groupby(["code", "command"]).min()
    ratios = (best.loc["new"] / best.loc["old"]).add_suffix(", against release 0.1.0")
    return best.loc["new"].join(ratios).round(2).reset_index()
