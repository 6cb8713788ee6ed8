"""The scores in the model cards of `compress` and `paraphrase`, and the commands' starting time."""

import csv
import json
import random
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.stats import binomtest

from benchmarks.process import COMMAND, ROOT, measured
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.lines import read_lines
from gazenlp.predict.batches import p_keep_and_attention
from gazenlp.predict.rules import guided
from gazenlp.rewrite.compression import Compression, compressions, shorten
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.paraphrase import paraphrases
from gazenlp.rewrite.rewriters import chunks_with_examples, rewriter
from gazenlp.text.detokenize import detokenize
from gazenlp.text.hub import load_pretrained
from gazenlp.text.sentences import split_sentences, tokens_of
from gazenlp.text.vectors import Row
from lib.data.datasets import Dataset
from lib.data.news import read_articles
from lib.metrics.compression import micro_f1
from lib.metrics.paraphrase import pair_counts, paraphrase_scores
from lib.pipeline import Pipeline
from lib.tasks.compression import predict_keep

CHECKPOINTS = {"small": None, "large": "large"}
UNCONSTRAINED = "`--unconstrained`"
BROADCAST_RATIO = 0.7
DEFAULT_PARAPHRASE_PAIRS = 300  # the search for a faithful paraphrase is slow
START_REPEATS = 3

JUDGE = "facebook/bart-large-mnli"  # the model that says whether an output follows from its source
# This seed draws the judged sentences. If you tune the rules on them, take a new seed to score.
JUDGED_SEED = 1
JUDGED_PER_GENRE = 100
JUDGED_LENGTHS = range(8, 41)  # words
TEXT_LINE = "# text = "  # how a treebank's line with a whole sentence starts

ByMethod = dict[tuple[str, str], list[Compression]]  # by the model, and how words are chosen


def compressor_card() -> pd.DataFrame:
    """Score both shipped compressors. This needs the prepared corpora, and the backbone."""
    pipeline = Pipeline()
    google = pipeline.dataset("compression", "google")
    broadcast = pipeline.dataset("compression", "broadcast_1")
    with warnings.catch_warnings(action="ignore"):
        google_test = [_scores_on_tokens(google, "test"), _scores_on_text(google["test"][:], None)]
        broadcast_test = _scores_on_text(broadcast["test"][:], BROADCAST_RATIO)
        tables = {
            "Google, validation": _scores_on_tokens(google, "validation"),
            "Google, test": pd.concat(google_test),
            f"Broadcast, `--ratio {BROADCAST_RATIO}`": broadcast_test,
        }
    table = pd.concat(tables).fillna("")
    return table.rename_axis(["sentences", "model", "choice"]).reset_index()


def _scores_on_tokens(data: Dataset, split: str) -> pd.DataFrame:
    """Score each model as the study does, by its decision on each token of the corpus."""
    scores = {}
    for name, checkpoint in CHECKPOINTS.items():
        model, settings = rewriter("compression", checkpoint, None)
        examples = guided(data[split], data.vectors(), model.guide, settings)
        f1 = micro_f1(data[split], predict_keep(model, examples))
        scores[name, "the corpus's tokens"] = {"F1": f"{f1:.1f}"}
    return pd.DataFrame(scores).T


def _scores_on_text(rows: list[Row], ratio: float | None) -> pd.DataFrame:
    """Score each way of choosing words, on the corpus's sentences written as running text."""
    texts = [detokenize(row["tokens"]).split() for row in rows]
    outputs = _model_outputs(texts, ratio)
    if ratio:
        outputs |= _baseline_outputs(texts, ratio, outputs["small", "default"])
    scores = {}
    for method, results in outputs.items():
        labels = [_token_labels(row, result) for row, result in zip(rows, results, strict=True)]
        word_is_kept = np.concatenate([result.kept for result in results])
        is_shortened = [not result.kept.all() for result in results]
        scores[method] = {
            "F1": f"{micro_f1(rows, labels):.1f}",
            "words kept": f"{word_is_kept.mean():.0%}",
            "sentences shortened": f"{np.mean(is_shortened):.0%}",
        }
    return pd.DataFrame(scores).T


def _model_outputs(texts: list[list[str]], ratio: float | None) -> ByMethod:
    """Compress the texts with each model, without the grammar and with it. They are parsed once."""
    sentences_by_choice = {
        UNCONSTRAINED: [Sentence(words) for words in texts],
        "default": [Sentence(words) for words in texts],
    }
    allow_only_true_cuts(sentences_by_choice["default"])
    outputs = {}
    for name, checkpoint in CHECKPOINTS.items():
        model, settings = rewriter("compression", checkpoint, None)
        probabilities = []
        for _, examples in chunks_with_examples(texts, model, settings):
            probabilities += [p_keep for p_keep, _ in p_keep_and_attention(model, examples)]
        for choice, sentences in sentences_by_choice.items():
            outputs[name, choice] = [
                shorten(sentence, p_keep, ratio, None)
                for sentence, p_keep in zip(sentences, probabilities, strict=True)
            ]
    return outputs


def _baseline_outputs(
    texts: list[list[str]], ratio: float, default_outputs: list[Compression]
) -> ByMethod:
    """Keep each sentence's first words.

    F1 rises with the number of words kept, so the second baseline keeps as many as the default.
    """
    by_ratio = []
    by_count = []
    for words, default in zip(texts, default_outputs, strict=True):
        sentence = Sentence(words)
        falling_scores = np.linspace(1, 0, len(tokens_of(words)))
        count = default.kept[sentence.words_with_core].sum()
        by_ratio.append(shorten(sentence, falling_scores, ratio, max_words=None))
        by_count.append(shorten(sentence, falling_scores, ratio=1, max_words=count))
    return {
        ("none", "the first words"): by_ratio,
        ("none", "as many first words as the small default keeps"): by_count,
    }


def _token_labels(row: Row, compression: Compression) -> list[int]:
    """Label a token of the corpus as kept if most of its characters are."""
    is_printed = [character != " " for character in " ".join(compression.words)]
    character_is_kept = compression.kept_characters[is_printed]
    token_ends = np.cumsum([len(token) for token in row["tokens"]])
    return [int(kept.mean() > 0.5) for kept in np.split(character_is_kept, token_ends[:-1])]


def entailment() -> pd.DataFrame:
    """Count the compressions that follow from their source, and print those that do not."""
    sentences_by_genre = _judged_sentences()
    rows = [
        _entailment_row(sentences_by_genre, "small", unconstrained=False),
        _entailment_row(sentences_by_genre, "large", unconstrained=False),
        _entailment_row(sentences_by_genre, "small", unconstrained=True),
    ]
    return pd.DataFrame(rows)


def _entailment_row(
    sentences_by_genre: dict[str, list[list[str]]], model: str, unconstrained: bool
) -> dict[str, object]:
    """Judge one model's outputs. One that equals its source follows from it, and is not judged."""
    choice = UNCONSTRAINED if unconstrained else "default"
    genres = [genre for genre, sentences in sentences_by_genre.items() for _ in sentences]
    sources = [words for sentences in sentences_by_genre.values() for words in sentences]
    results = compressions(sources, CHECKPOINTS[model], unconstrained=unconstrained)
    pairs = [(" ".join(result.words), result.text) for result in results]
    table = pd.DataFrame(pairs, columns=["source", "output"], index=genres)

    changed = table[table["source"] != table["output"]]
    verdicts = _verdicts(list(changed.itertuples(index=False)))
    rejected = changed[np.not_equal(verdicts, "entailment")]
    for source, output in rejected.itertuples(index=False):
        print(f"rejected, {model}, {choice}:\n  {source}\n  {output}")

    changed_by_genre = [str((changed.index == genre).sum()) for genre in sentences_by_genre]
    return {
        "model": model,
        "choice": choice,
        "changed": len(changed),
        "rejected": len(rejected),
        "% of all that follow": _percentage(len(table) - len(rejected), len(table)),
        "% of the changed that follow": _percentage(len(changed) - len(rejected), len(changed)),
        f"changed in {', '.join(sentences_by_genre)}": ", ".join(changed_by_genre),
    }


def _percentage(count: int, total: int) -> str:
    """Format a share with its 95% Wilson interval."""
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{100 * count / total:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def _judged_sentences() -> dict[str, list[list[str]]]:
    """Draw whole sentences from news, from a novel and from the web."""
    library = Library(ROOT)
    with library.open("news", Origin(source="cnn_1000"), "articles") as news:
        paragraphs = [text.split() for article in read_articles(news) for text in article]
    with library.open("web", Origin(source="ewt"), "conll") as treebank:
        test_file = treebank.files[-1]
        lines = [line for _, line in read_lines(test_file, "utf-8")]
    novel = Pipeline().dataset("gaze", "geco")
    pools = {
        "news": [words for paragraph in paragraphs for words in split_sentences(paragraph)],
        "fiction": [row["words"] for row in novel["train"]],
        "web": [
            line.removeprefix(TEXT_LINE).split() for line in lines if line.startswith(TEXT_LINE)
        ],
    }
    generator = random.Random(JUDGED_SEED)
    return {
        genre: generator.sample(list(filter(_can_be_judged, pool)), JUDGED_PER_GENRE)
        for genre, pool in pools.items()
    }


def _can_be_judged(words: list[str]) -> bool:
    """Tell whether a sentence has a usual length, and ends as a sentence does."""
    return len(words) in JUDGED_LENGTHS and words[-1].rstrip("\"'”’)").endswith((".", "!", "?"))


@torch.no_grad()
def _verdicts(pairs: list[tuple[str, str]]) -> list[str]:
    """Return the judge's likeliest label for each source and output. It is slow, and is cached."""
    cache_file = Path(gettempdir(), "gazenlp-verdicts.json")
    verdicts = json.loads(cache_file.read_text()) if cache_file.exists() else {}
    new_pairs = sorted({pair for pair in pairs if "\n".join(pair) not in verdicts})
    if new_pairs:
        tokenizer, judge = load_pretrained(JUDGE, "AutoModelForSequenceClassification")
        for pair in new_pairs:
            logits = judge(**tokenizer(*pair, return_tensors="pt")).logits
            verdicts["\n".join(pair)] = judge.config.id2label[int(logits.argmax())]
            cache_file.write_text(json.dumps(verdicts))
    return [verdicts["\n".join(pair)] for pair in pairs]


def paraphraser_card() -> pd.DataFrame:
    """Score both shipped paraphrasers. This needs the prepared corpora, and the backbone."""
    data = Pipeline().dataset("paraphrase", "quora_50k")
    greedy = {"beam": 1, "unconstrained": True}
    cases = [  # the options as typed and as arguments, the split, and how many of its pairs
        ("`--unconstrained --beam 1`", greedy, "validation", 1000),
        ("`--unconstrained --beam 1`", greedy, "test", None),
        ("default", {}, "validation", DEFAULT_PARAPHRASE_PAIRS),
        ("default", {}, "test", DEFAULT_PARAPHRASE_PAIRS),
    ]
    rows = []
    for options, arguments, split, count in cases:
        pairs = data[split][:count]
        sources = [pair["source_text"] for pair in pairs]
        label = f"{len(pairs):,} of {split}"
        scores = _paraphrase_scores(pairs, sources)
        rows.append({"pairs": label, "model": "copy", "options": "", **scores})
        for model in CHECKPOINTS:
            scores = _paraphrase_scores(pairs, _best_paraphrases(sources, model, **arguments))
            rows.append({"pairs": label, "model": model, "options": options, **scores})
    return pd.DataFrame(rows)


def _best_paraphrases(sources: list[str], model: str, **arguments: Any) -> list[str]:
    sentences = [source.split() for source in sources]
    with warnings.catch_warnings(action="ignore"):
        return [best for (best,) in paraphrases(sentences, CHECKPOINTS[model], **arguments)]


def _paraphrase_scores(pairs: list[Row], outputs: list[str]) -> dict[str, str]:
    counts = pair_counts(train=[], rows=pairs, outputs=outputs)
    scores = paraphrase_scores(counts.sum())
    is_unchanged = [
        output.lower() == pair["source_text"].lower()
        for pair, output in zip(pairs, outputs, strict=True)
    ]
    return {
        "BLEU": f"{scores['bleu']:.1f}",
        "self-BLEU": f"{scores['self_bleu']:.1f}",
        "iBLEU": f"{scores['ibleu']:.1f}",
        "unchanged": f"{np.mean(is_unchanged):.0%}",
    }


def everyday_questions() -> pd.DataFrame:
    """Count the labels in benchmarks/everyday/, after checking that the outputs are the same."""
    path = Path(__file__).with_name("everyday") / "paraphrase.tsv"
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE)
    rows = []
    for model, labelled in table.groupby("model", sort=False):
        outputs = _best_paraphrases(labelled["input"].tolist(), model)
        unlabelled = [
            new for new, old in zip(outputs, labelled["output"], strict=True) if new != old
        ]
        if unlabelled:
            cause = f"has no label for these outputs of the {model} model: {unlabelled}"
            raise SystemExit(f"{path} {cause}")
        is_changed = labelled["input"] != labelled["output"]
        is_sound = labelled["sound"] == "yes"
        counts = {
            "inputs": len(labelled),
            "changed, grammatical and true": (is_changed & is_sound).sum(),
            "unchanged": (~is_changed).sum(),
            "faulty": (is_changed & ~is_sound).sum(),
        }
        rows.append({"model": model, **counts})
    return pd.DataFrame(rows)


def start() -> pd.DataFrame:
    """Measure each command in a fresh process, on one short sentence. The best repeat counts."""
    texts = {"compress": "The council approved a new bridge.", "paraphrase": "How can I relax?"}
    runs = []
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "one.txt")
        for _ in range(START_REPEATS):
            for command, text in texts.items():
                file.write_text(text)
                seconds, gigabytes, *_ = measured(ROOT, COMMAND, command, file)
                runs.append((command, seconds, gigabytes))
    table = pd.DataFrame(runs, columns=["command", "CPU-seconds", "GB"])
    return table.groupby("command").min().round(2).reset_index()
