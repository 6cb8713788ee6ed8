"""A task on the bench: its splits, what is known of each sentence, and every condition's run."""

from collections import Counter
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt

from gazenlp.auditing import heads
from gazenlp.auditing.comparing import label_counts, macro_f1
from gazenlp.auditing.examples import UNSCORED, labels_of
from gazenlp.auditing.signals import WAYS, KnownSentence
from gazenlp.models.layers import Words
from gazenlp.predict.ensemble import MEASURES
from gazenlp.predict.reading_time import saliency
from gazenlp.progress import progress_bar
from gazenlp.settings import Settings
from gazenlp.text.features import text_features
from gazenlp.text.hub import load_pretrained
from gazenlp.text.vectors import Row
from gazenlp.weights.pretrained import token_states

WINDOW = 128  # tokens that the encoder reads at once; a longer text is read in parts
CHARACTERS = 2000  # in a batch for the encoder
RATES, DECAYS = (5e-4, 3e-3, 1.5e-2), (2, 30)  # of learning, and of the first layer's weights
BALANCES = (0, 0.5, 1)  # how much of a class's log frequency is taken off its logit


class Design(Settings):
    encoder: str  # a name on the hub, or a folder
    seeds: PositiveInt  # each draws its own training sentences
    train_size: PositiveInt
    steps: PositiveInt = 300  # a head takes about so many, unless its epochs have more


@torch.no_grad()
def encoded(sentences: list[list[str]], name: str, device: str) -> np.ndarray:
    """The frozen encoder's state for each token."""
    tokenizer, encoder = load_pretrained(name, "AutoModel")
    parts = [tokens[n : n + WINDOW] for tokens in sentences for n in range(0, len(tokens), WINDOW)]
    # A batch is of about one length in characters, since one token may be hundreds of pieces.
    sizes = pd.Series([len(" ".join(tokens)) for tokens in parts]).sort_values(kind="stable")
    encoder, states = encoder.to(device), dict[int, torch.Tensor]()
    for _, batch in progress_bar(sizes.groupby(sizes.cumsum() // CHARACTERS), desc="encoding"):
        tokens = [parts[number] for number in batch.index]
        lengths = torch.tensor([len(own) for own in tokens])
        mask = (torch.arange(int(lengths.max())) < lengths[:, None]).to(device)
        found = token_states(encoder, tokenizer, Words(torch.empty(0), mask, lengths, None, tokens))
        states |= dict(zip(batch.index, found[mask].cpu().split(lengths.tolist()), strict=True))
    return torch.cat([states[number] for number in range(len(parts))]).float().numpy()


class Bench:
    """Making one encodes the sentences and predicts their gaze, once for all that follows."""

    def __init__(self, splits: dict[str, list[Row]], design: Design, device: str = "cpu") -> None:
        self.device, size = device, len(splits["train"])
        draws = [np.random.default_rng(seed).permutation(size) for seed in range(design.seeds)]
        self.draws = [{("train", n) for n in draw[: design.train_size]} for draw in draws]
        rows = {(split, n): row for split, own in splits.items() for n, row in enumerate(own)}
        used = set().union(*self.draws, (key for key in rows if key[0] != "train"))
        keys = sorted(used, key=lambda key: (len(rows[key]["tokens"]), key))
        self.tokens = {key: rows[key]["tokens"] for key in keys}
        self.counts = Counter(label for row in splits["train"] for label in labels_of(row))
        self.counts.update({label: 0 for row in rows.values() for label in labels_of(row)})
        self.labels = [label for label, _ in self.counts.most_common() if label != UNSCORED]
        numbers = {label: n for n, label in enumerate(self.labels)} | {UNSCORED: -1}
        self.train = partial(heads.train, classes=len(self.labels), fewest=design.steps)
        self.sentences = {}
        for key, known in zip(keys, self._known(design.encoder), strict=True):
            classes = np.array([numbers[label] for label in labels_of(rows[key])])
            shape = -1 if "labels" in rows[key] else ()
            self.sentences[key] = KnownSentence(classes.reshape(shape), *known)

    def _known(self, encoder: str) -> Any:
        """Each sentence's states, gaze, lexical features and weights."""
        sentences = list(self.tokens.values())
        table = saliency(sentences, measures="all", device=self.device)
        lexical, states = text_features(sentences)[:, :2], encoded(sentences, encoder, self.device)
        lengths = [len(tokens) for tokens in sentences]
        training = np.repeat([split == "train" for split, _ in self.tokens], lengths)

        def standard(values: np.ndarray, axis: int | None = 0) -> np.ndarray:
            centred = values - values[training].mean(axis=0)
            return (centred / centred[training].std(axis=axis).clip(min=1e-6)).clip(-10, 10)

        letters, zipf = lexical[:, 0] * 3 + 5, lexical[:, 1] * 1.5 + 5.5  # out of their scales
        rarity = np.where(table["word"].str.contains(r"\w"), 9 - zipf, 1)  # marks are not rare
        weights = pd.DataFrame({"ms": table["ms"] + 1, "letters": letters, "rarity": rarity})
        weights /= weights.groupby(table["sentence"]).transform("mean")
        gaze = standard(table[list(MEASURES)].to_numpy())
        known = standard(states, None), gaze, standard(lexical), weights.to_numpy()
        return zip(*(np.split(values, np.cumsum(lengths)[:-1]) for values in known), strict=True)

    def run(self, way: str) -> tuple[pd.DataFrame, dict[str, float]]:
        """Each condition's and seed's prediction of each test label, and the settings of all."""
        chosen, predicted = self._tuned(way), {}
        for seed in progress_bar(range(len(self.draws)), desc=way, unit="seed"):
            for condition, train, test in self._conditions(way, seed, "test"):
                logits = self.train(way, train, seed, chosen["rate"], chosen["decay"]).logits(test)
                predicted[f"{condition}-{seed}"] = self._decided(logits, chosen["balance"])
        return self._gold("test").assign(**predicted), chosen

    def _tuned(self, way: str) -> dict[str, float]:
        """The settings with which the condition `none` does best on the validation sentences."""
        _, train, validation = next(self._conditions(way, 0, "validation"))
        gold, tried = self._gold("validation"), []
        for rate, decay in progress_bar(list(product(RATES, DECAYS)), desc=f"tuning {way}"):
            logits = self.train(way, train, 0, rate, decay).logits(validation)
            for balance in BALANCES:
                counts = label_counts(gold, self._decided(logits, balance))
                score = float(macro_f1(counts.sum())["score"])
                tried.append({"rate": rate, "decay": decay, "balance": balance, "f1": score})
        return max(tried, key=lambda settings: settings["f1"])

    def _conditions(self, way: str, seed: int, split: str) -> Any:
        """Each condition's name, with its batches of the seed's draw and of `split`."""
        keys = [key for key in self.sentences if key in self.draws[seed] or key[0] == split]
        sentences, random = [self.sentences[key] for key in keys], np.random.default_rng(seed)
        if way == "order":
            sentences = _with_paths(sentences, [self.tokens[key] for key in keys], seed)
        signals = [WAYS[way](sentence, random) for sentence in sentences]
        parts = [[n for n, key in enumerate(keys) if key[0] == part] for part in ("train", split)]
        for name in signals[0]:
            given = [([sentences[n] for n in ns], [signals[n][name] for n in ns]) for ns in parts]
            yield name, *(heads.batches(*own, self.device) for own in given)

    def _gold(self, split: str) -> pd.DataFrame:
        """The labels that are scored, in the order of the batches."""
        own = {n: s.classes.ravel() for (part, n), s in self.sentences.items() if part == split}
        labels = [(n, label) for n, classes in own.items() for label in classes if label >= 0]
        return pd.DataFrame(labels, columns=["example", "label"])

    def _decided(self, logits: np.ndarray, balance: float) -> np.ndarray:
        counts = np.array([self.counts[label] for label in self.labels])
        return np.where(counts, logits - balance * np.log1p(counts), -np.inf).argmax(axis=1)


def _with_paths(
    sentences: list[KnownSentence], tokens: list[list[str]], seed: int
) -> list[KnownSentence]:
    """The sentences are in order of length, and each borrows its neighbour's path as a control."""
    from gazenlp.reading.learned import word_orders  # only this way waits for the simulator

    paths, found = [readers[0] for readers in word_orders(tokens, 1, seed)], []
    for number, sentence in enumerate(sentences):
        other = abs(number - 1)
        stretched = paths[other] * len(tokens[number]) // len(tokens[other])
        found.append(sentence._replace(path=paths[number], other_path=stretched))
    return found
