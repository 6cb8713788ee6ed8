"""The one readable label of each condition, corpus, variant, metric and experiment.

Records and CSV files keep the code names. Sentences, tables and figures show these labels. A name
that is not listed here is shown with spaces for its underscores, so a new task needs no entry.
"""

import re
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from gazenlp.corpora.gaze import INCOMPLETE

Table = TypeVar("Table", pd.DataFrame, pd.Series)

CONDITIONS = {
    # Sood et al.'s ablation, and our controls
    "baseline": "no attention",
    "one_layer": "no attention, one layer",
    "no_fixation": "no gaze",
    "random_init": "TSM from random weights",
    "weight_swap": "TSM from the other task",
    "frozen": "fixed gaze",
    "ours": "adapted gaze",
    "ours_one_rate": "adapted gaze at the task's learning rate",
    "shuffled": "shuffled gaze",
    "uniform": "uniform weights",
    "length": "word length",
    "oracle": "oracle (positive control)",
    "hinted": "noisy oracle (positive control)",
    "keep_all": "keeping every word",
    "copy": "copying the question",
    # Klerke et al.'s models, and our controls
    "compression_only": "no second task",
    "multitask_first_pass": "multitask with first-pass time",
    "multitask_regression": "multitask with regression time",
    "cascaded_first_pass": "cascade with first-pass time",
    "cascaded_regression": "cascade with regression time",
    "cascaded_shuffled": "cascade with shuffled gaze",
    "cascaded_no_gaze": "cascade with no gaze task",
    "cascaded_length": "cascade with word length",
    # Models of reading time
    "hybrid": "full TSM",
    "no_pretraining": "TSM without pre-training",
    "no_finetuning": "TSM without fine-tuning",
    "trees": "boosted trees",
    "networks": "networks",
    "ensemble": "reading-time model",
    "ensemble_surprisal": "reading-time model with surprisal",
    "noise_ceiling": "noise ceiling",
    # Our other experiments
    "none": "no gaze",
    "no_gaze": "no gaze",
    "gaze": "predicted gaze",
    "predicted": "predicted gaze",
    "recorded": "recorded gaze",
    "recorded_shuffled": "shuffled recorded gaze",
    "lexical": "length and frequency",
    "lexical_gaze": "length, frequency and gaze",
    "noisy_oracle": "noisy oracle (positive control)",
    # The rivals that the papers cite
    "hahn_keller": "Hahn and Keller",
    "zhao_syntax_evaluator": "Zhao et al.",
    "patro": "Patro et al.",
    "filippova": "Filippova et al.",
}
# Klerke et al. have a `baseline` too. It learns supertags as its second task, and no gaze.
CONDITIONS_BY_EXPERIMENT = {
    "multitask": {"baseline": "baseline without gaze"},
    "scan_paths": {
        "E-Z Reader, variation": "E-Z Reader with varying speed",
        "E-Z Reader, preset provo": "E-Z Reader fitted to Provo",
        "E-Z Reader, preset geco": "E-Z Reader fitted to GECO",
        "learned on all": "learned from all corpora",
        "learned on provo": "learned from Provo",
        "learned on ucl": "learned from UCL",
        "from_scratch": "from random weights",
        "pretrained": "pre-trained on E-Z Reader",
    },
    "adapted_tsm": {
        "before_joint_training": "before joint training",
        "compression_ours": "after compression",
        "compression_ours_one_rate": "after compression, at the task's learning rate",
        "compression_random_init": "after compression, from random weights",
        "compression_weight_swap": "after paraphrase and then compression",
        "paraphrase_ours": "after paraphrase",
        "paraphrase_ours_one_rate": "after paraphrase, at the task's learning rate",
        "paraphrase_random_init": "after paraphrase, from random weights",
        "paraphrase_weight_swap": "after compression and then paraphrase",
    },
}
CORPORA = {
    "provo": "Provo",
    "geco": "GECO",
    "ucl": "UCL",
    "zuco": "ZuCo",
    "dundee": "Dundee",
    "mqa": "MQA-RC",
    "provo_geco": "Provo and GECO",
    "provo_ucl": "Provo and UCL",
    "google": "Google (8,000 pairs)",
    "google_200k": "Google (200,000 pairs)",
    "broadcast_1": "Broadcast 1",
    "broadcast_2": "Broadcast 2",
    "broadcast_3": "Broadcast 3",
    "ziff_davis": "Ziff-Davis",
    "quora_50k": "Quora (50,000 pairs)",
    "quora_100k": "Quora (100,000 pairs)",
    "sentiment": "Mishra et al.'s texts",
    "cwi": "hard words (CWI)",
    "ewt": "parts of speech (EWT)",
    "wnut17": "names (WNUT-17)",
    "sst2": "film reviews (SST-2)",
    "cola": "grammaticality (CoLA)",
    "pmb": "Parallel Meaning Bank",
    "sample": "the sample",
}
VARIANTS = {
    "keys": "saliency on the keys",
    "keys_mean_one": "saliency on the keys, with a mean of 1",
    "queries": "saliency on the queries",
    "attention": "gaze in the attention",
    "feature": "gaze as a feature",
    "order": "gaze as the order of words",
    "left_out": "corpus left out of training",
    "validation": "validation texts",
    "test": "test texts",
}
METRICS = {
    "f1": "F1",
    "f1_strings": "F1 on strings",
    "f1_deleted": "F1 of the deleted words",
    "macro_f1": "macro F1",
    "auc": "AUC",
    "bleu": "BLEU",
    "ibleu": "iBLEU",
    "self_bleu": "self-BLEU",
    "bleu_unseen": "BLEU on unseen questions",
    "ibleu_unseen": "iBLEU on unseen questions",
    "type_token_ratio": "type-token ratio",
    "validation_f1": "validation F1",
    "validation_bleu": "validation BLEU",
    "validation_ibleu": "validation iBLEU",
    "validation_self_bleu": "validation self-BLEU",
    "mse": "MSE",
    "mse_readers": "MSE against single readers",
    "jsd": "JSD",
    "jsd_readers": "JSD against single readers",
    "closeness": "JSD saved",
    "word_rho": "ρ over words",
    "pos_rho": "ρ over parts of speech",
    "ms_rho": "ρ with total time",
    "first_pass_rho": "ρ with first-pass time",
    "ffd_rho": "ρ with first fixation duration",
    "p_fix_rho": "ρ with probability of fixation",
    "n_fix_rho": "ρ with number of fixations",
}
EXPERIMENTS = {
    "tsm": "predicting gaze",
    "adapted_tsm": "predicting gaze after joint training",
    "paper_model": "compression, our copy of their model",
    "paper_paraphraser": "paraphrase, our copy of their model",
    "large_corpus": "compression",
    "no_bypass": "compression without the bypass",
    "mean_one": "compression, saliency with a mean of 1",
    "mean_one_paraphrase": "paraphrase, saliency with a mean of 1",
    "long_paraphrase": "paraphrase, trained until it stops improving",
    "one_layer": "compression with one layer",
    "full_width": "compression at the paper's width",
    "multitask": "gaze as a second task",
    "long_multitask": "gaze as a second task, 30 epochs",
    "single_task": "compression with no second task",
    "few_shot": "pretrained encoder, few pairs",
    "backbones": "pretrained backbones, many pairs",
    "dose": "signals of known strength",
    "audit": "everyday tasks",
    "reading_time": "reading-time model",
}
_INCOMPLETE_SENTENCES = "one reader's sentences in which the time of a word is missing"
# The reasons under which a corpus's manifest counts what was left out.
LEFT_OUT = {
    INCOMPLETE: _INCOMPLETE_SENTENCES,
    # A stored manifest, such as results/data/gaze/geco.json, may word the same reason like this.
    "readings of a sentence with a word of unknown time (they count only in the mean)": (
        _INCOMPLETE_SENTENCES
    ),
    "positions that no reader has a word at": "gaps in the numbering of a text's words",
    "rows without a word": "reading times for which the corpus gives no word",
    "readings without any fixation": "trials without any fixation",
    "rows in no split": "rows that we use in none of the three splits",
    "train rows that a later split also has": "training rows that are validation or test rows too",
    "train rows that its other files also have": "training rows that the evaluation file also has",
    "validation rows that a later split also has": "validation rows that are test rows too",
}


def condition(name: str, experiment: str = "") -> str:
    """Return a condition's label. A few names have another label in one `experiment`."""
    if dose := re.fullmatch(r"oracle_([\d.]+)_flipped", name):
        return f"oracle with {dose[1]}% flipped"
    return _label(name, CONDITIONS | CONDITIONS_BY_EXPERIMENT.get(experiment, {}))


def corpus(name: str) -> str:
    """Return a corpus's label, such as "GECO" for `geco`."""
    return _label(name, CORPORA)


def variant(name: str) -> str:
    """Return the label of one form of an experiment, such as "gaze as a feature"."""
    return _label(name, VARIANTS)


def metric(name: str) -> str:
    """Return a metric's label, such as "BLEU" for `bleu`."""
    return _label(name, METRICS)


def experiment(name: str) -> str:
    """Return an experiment's label, which says what it runs."""
    return _label(name, EXPERIMENTS)


def left_out(reason: str) -> str:
    """Return the label of one kind of thing that was left out of a corpus."""
    return LEFT_OUT.get(reason, reason)


def _label(name: Any, labels: dict[str, str]) -> Any:
    if not isinstance(name, str):  # a missing value
        return name
    return labels.get(name, name.replace("_", " "))


def readable(table: Table, experiment_name: str = "") -> Table:
    """Return a copy of a table with labels in place of code names.

    Args:
        table: Its columns and the levels of its axes are relabelled if they are called
            `experiment`, `variant`, `corpus`, `condition`, `against` or `metric`.
        experiment_name: The experiment that the conditions belong to.
    """
    condition_label = partial(condition, experiment=experiment_name)
    labellers: dict[str, Any] = {
        "experiment": experiment,
        "variant": variant,
        "corpus": corpus,
        "condition": condition_label,
        "against": condition_label,
        "metric": metric,
    }
    result: Any = table.copy()
    for kind, labeller in labellers.items():
        if kind in result.index.names:
            result = result.rename(index=labeller, level=kind)
        if isinstance(result, pd.DataFrame):
            if kind in result.columns.names:
                result = result.rename(columns=labeller, level=kind)
            elif kind in result.columns:
                result[kind] = result[kind].map(labeller)
    return result
