"""The scores in the cards of `compress` and `paraphrase`, and how long the commands start for."""

import json
import random
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pandas as pd
import torch
from scipy.stats import binomtest

from benchmarks.process import COMMAND, ROOT, measured
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.lines import read_lines
from gazenlp.predict.batches import look_inside
from gazenlp.predict.rules import guided
from gazenlp.rewrite.compression import compressions, shorten
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.paraphrase import paraphrases
from gazenlp.rewrite.rewriters import in_examples, rewriter
from gazenlp.text.detokenize import detokenize
from gazenlp.text.hub import load_pretrained
from gazenlp.text.sentences import split_sentences
from lib.data.datasets import Dataset
from lib.data.news import read_articles
from lib.metrics.compression import micro_f1
from lib.metrics.paraphrase import pair_counts, paraphrase_scores
from lib.pipeline import Pipeline
from lib.tasks.compression import predict_keep

MODELS = {"small": None, "large": "large"}
CHECKED = 300  # pairs for the default paraphrase, whose search is slow
TURNS = 3
RATIO = 0.7
JUDGE = "facebook/bart-large-mnli"
SEED = 1  # of the judge's sentences. After changing the rules to suit them, take another
EACH, LENGTHS = 100, range(8, 41)  # sentences of each kind, and their words


def _token_labels(row: dict, sentence: Sentence, kept: np.ndarray) -> list[int]:
    """A token of the corpus stays if most of its characters do."""
    written = kept[[character != " " for character in sentence.text]]
    parts = np.split(written, np.cumsum([len(token) for token in row["tokens"]])[:-1])
    return [int(part.mean() > 0.5) for part in parts]


def _as_text(rows: list[dict], ratio: float | None) -> pd.DataFrame:
    """The scores of each way of choosing words, on the corpus's sentences as running text."""
    texts = [detokenize(row["tokens"]).split() for row in rows]
    bare, ruled = list(map(Sentence, texts)), list(map(Sentence, texts))
    allow_only_true_cuts(ruled)
    ways = {}
    for name, checkpoint in MODELS.items():
        model, settings = rewriter("compression", checkpoint, None)
        parts = in_examples(texts, model, settings)
        chances = [chance for _, part in parts for chance, _ in look_inside(model, part)]
        for choice, whole in {"`--unconstrained`": bare, "default": ruled}.items():
            ways[name, choice] = [
                shorten(*one, ratio, None) for one in zip(whole, chances, strict=True)
            ]
    if ratio:  # F1 rises with the words kept, so the second baseline keeps as many as the default
        ranks = [np.linspace(1, 0, len(chance)) for chance in chances]
        counts = [
            one.kept[sentence.cores].sum()
            for one, sentence in zip(ways["small", "default"], bare, strict=True)
        ]
        ways["none", "the first words"] = [
            shorten(*one, ratio, None) for one in zip(bare, ranks, strict=True)
        ]
        ways["none", "as many first words as the small default keeps"] = [
            shorten(sentence, rank, 1, count)
            for sentence, rank, count in zip(bare, ranks, counts, strict=True)
        ]
    scores = {}
    for way, found in ways.items():
        keep = list(map(_token_labels, rows, bare, (one.characters for one in found)))
        scores[way] = {
            "F1": f"{micro_f1(rows, keep):.1f}",
            "words kept": f"{np.concatenate([one.kept for one in found]).mean():.0%}",
            "sentences shortened": f"{np.mean([not one.kept.all() for one in found]):.0%}",
        }
    return pd.DataFrame(scores).T


def _on_tokens(data: Dataset, split: str) -> pd.DataFrame:
    scores = {}
    for name, checkpoint in MODELS.items():
        model, settings = rewriter("compression", checkpoint, None)
        keep = predict_keep(model, guided(data[split], data.vectors(), model.guide, settings))
        scores[name, "the corpus's tokens"] = {"F1": f"{micro_f1(data[split], keep):.1f}"}
    return pd.DataFrame(scores).T


def compressor_card() -> pd.DataFrame:
    """It needs the prepared corpora, and the backbone."""
    google, broadcast = map(Pipeline().dataset, ["compression"] * 2, ["google", "broadcast_1"])
    with warnings.catch_warnings(action="ignore"):
        parts = {
            "Google, validation": [_on_tokens(google, "validation")],
            "Google, test": [_on_tokens(google, "test"), _as_text(google["test"][:], None)],
            f"Broadcast, `--ratio {RATIO}`": [_as_text(broadcast["test"][:], RATIO)],
        }
    table = pd.concat({corpus: pd.concat(tables) for corpus, tables in parts.items()})
    return table.fillna("").rename_axis(["sentences", "model", "choice"]).reset_index()


def _unseen_sentences() -> dict[str, list[list[str]]]:
    """A seeded draw from three corpora, of sentences that end like one."""
    library = Library(ROOT)
    with library.open("news", Origin(source="cnn_1000"), "articles") as found:
        paragraphs = [text.split() for article in read_articles(found) for text in article]
    with library.open("web", Origin(source="ewt"), "conll") as found:
        lines = [line for _, line in read_lines(found.files[-1], "utf-8")]  # its test file
    novel = Pipeline().dataset("gaze", "geco")
    pools = {
        "news": [words for paragraph in paragraphs for words in split_sentences(paragraph)],
        "fiction": [row["words"] for row in novel["train"]],
        "web": [line.split()[3:] for line in lines if line.startswith("# text = ")],
    }
    draw = random.Random(SEED)
    for kind, pool in pools.items():
        ended = [words for words in pool if words and words[-1].rstrip("\"'”’)")[-1:] in set(".!?")]
        pools[kind] = draw.sample([words for words in ended if len(words) in LENGTHS], EACH)
    return pools


@torch.no_grad()
def _verdicts(pairs: list[tuple[str, str]]) -> list[str]:
    """The judge's likeliest label for each source and output. They are slow, and so are kept."""
    path = Path(gettempdir(), "gazenlp-verdicts.json")
    known = json.loads(path.read_text()) if path.exists() else {}
    if new := sorted({pair for pair in pairs if "\n".join(pair) not in known}):
        tokenizer, judge = load_pretrained(JUDGE, "AutoModelForSequenceClassification")
        for pair in new:
            logits = judge(**tokenizer(*pair, return_tensors="pt")).logits
            known["\n".join(pair)] = judge.config.id2label[int(logits.argmax())]
            path.write_text(json.dumps(known))
    return [known["\n".join(pair)] for pair in pairs]


def entailment() -> pd.DataFrame:
    """How many outputs follow from their source. It prints those that the judge rejects."""
    drawn = _unseen_sentences()
    kinds = [kind for kind, sentences in drawn.items() for _ in sentences]
    sources, rows = [words for sentences in drawn.values() for words in sentences], []
    for name, unconstrained in [("small", False), ("large", False), ("small", True)]:
        choice = "`--unconstrained`" if unconstrained else "default"
        found = compressions(sources, MODELS[name], unconstrained=unconstrained)
        table = pd.DataFrame([(" ".join(one.words), one.text) for one in found], index=kinds)
        changed = table[table[0] != table[1]]
        rejected = changed[np.not_equal(_verdicts(list(changed.itertuples(False))), "entailment")]
        for source, output in rejected.itertuples(False):
            print(f"rejected, {name}, {choice}:\n  {source}\n  {output}")
        row = {"model": name, "choice": choice, "changed": len(changed), "rejected": len(rejected)}
        for group, size in {"all": len(table), "the changed": len(changed)}.items():
            test = binomtest(size - len(rejected), size)
            low, high = np.multiply(test.proportion_ci(method="wilson"), 100)
            row[f"% of {group} that follow"] = (
                f"{100 * test.statistic:.1f} ({low:.1f} to {high:.1f})"
            )
        by_kind = ", ".join(str((changed.index == kind).sum()) for kind in drawn)
        rows.append(row | {f"changed in {', '.join(drawn)}": by_kind})
    return pd.DataFrame(rows)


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


def everyday_questions() -> pd.DataFrame:
    """Counts the labels in benchmarks/everyday/, if they are those of the present outputs."""
    path = Path(__file__).with_name("everyday") / "paraphrase.tsv"
    table, rows = pd.read_csv(path, sep="\t", quoting=3), []
    for name, own in table.groupby("model", sort=False):
        with warnings.catch_warnings(action="ignore"):
            outputs = [best for (best,) in paraphrases(own["input"].str.split(), MODELS[name])]
        if new := [a for a, b in zip(outputs, own["output"], strict=True) if a != b]:
            raise SystemExit(f"{path} has no label for these outputs of the {name} model: {new}")
        same, sound = own["input"] == own["output"], own["sound"] == "yes"
        rows.append([name, len(own), (~same & sound).sum(), same.sum(), (~same & ~sound).sum()])
    columns = ["model", "inputs", "changed, grammatical and true", "unchanged", "faulty"]
    return pd.DataFrame(rows, columns=columns)


def start() -> pd.DataFrame:
    texts = {"compress": "The council approved a new bridge.", "paraphrase": "How can I relax?"}
    runs = []
    with TemporaryDirectory() as scratch:
        for command, text in list(texts.items()) * TURNS:
            (file := Path(scratch, "one.txt")).write_text(text)
            runs.append((command, *measured(ROOT, COMMAND, command, file)[:2]))
    table = pd.DataFrame(runs, columns=["command", "CPU-seconds", "GB"])
    return table.groupby("command").min().round(2).reset_index()
