"""What the README and the report may say, worked out from results/, the settings and the papers.

Their text is written by hand. A *statement* is a phrase that a page must contain word for word.
Its numbers are filled in here, and a verdict goes through `only_if`. tests/project/test_report.py
fails if a statement is missing from its page, or if a number or a verdict is in no statement.
"""

import pandas as pd
from helpers import ROOT
from ruamel.yaml import YAML

from lib.extensions.audit import count_answers
from lib.metrics.comparisons import MARGIN
from lib.report.tables import published, read_result
from lib.training.records import Record

NUMBER_WORDS = "none one two three four five six seven eight nine ten eleven twelve".split()
PAPERS_OWN_MODELS = ["paper_model", "paper_paraphraser"]
BROADCAST = ["broadcast_1", "broadcast_2", "broadcast_3"]
CASCADE = "cascaded_first_pass"
# A model depends on its saliency if shuffling it lowers the mean F1 by more points than this.
LARGE_FALL = 10


class Study:
    """The committed results. `cited` collects the experiments that the statements have read."""

    def __init__(self):
        self.params = YAML(typ="safe").load(ROOT / "params.yaml")
        self.comparisons = self.table("evaluation/comparisons.csv")
        self.gains = self.table("evaluation/gains.csv")
        self.metrics = self.table("metrics.csv")
        self.cited = set()

    @staticmethod
    def table(name):
        return read_result(ROOT / "results" / name)

    @property
    def unfinished(self):
        follow_ups = self.params["follow_ups"]
        return {name for name, settings in follow_ups.items() if settings.get("skip")}

    def headline(self, task):
        """Return the first row of the headline figure for a task, whichever experiment that is."""
        return select(self.gains, task=task, is_headline=True).iloc[0]

    @property
    def sood_gains(self):
        """The rows of `gains` for Sood et al.'s two tasks."""
        return self.gains[self.gains["task"] != "multitask"]

    @property
    def gains_of_our_variants(self):
        """The rows of `gains` for our variants of the compressor and the paraphraser."""
        return self.sood_gains[~self.sood_gains["experiment"].isin(PAPERS_OWN_MODELS)]

    def gain(self, experiment):
        """Return an experiment's first row of `gains`.

        The experiments `compression` and `paraphrase` are of our variants. They are not the rows
        that `headline` returns for the tasks of the same names.
        """
        return select(self.gains, experiment=experiment).iloc[0]

    def pairs(self, experiment, condition, against, **labels):
        """Return a planned comparison on each corpus, under each metric."""
        self.cited.add(experiment)
        rows = select(self.comparisons, experiment=experiment, condition=condition, against=against)
        return select(rows, **labels)

    def pair(self, experiment, condition, against, **labels):
        """Return a planned comparison on its first corpus, under its main metric."""
        return self.pairs(experiment, condition, against, **labels).iloc[0]

    def scores(self, experiment, condition, metric, **labels):
        """Return a condition's scores, by corpus and seed."""
        rows = select(self.metrics, experiment=experiment, condition=condition, metric=metric)
        return select(rows, **labels).set_index(["corpus", "seed"])["value"]

    def score(self, experiment, condition, metric, **labels):
        return self.scores(experiment, condition, metric, **labels).mean()

    def difference(self, experiment, condition, against, metric, corpus):
        """Return a difference that was not planned, over the seeds that both conditions have."""
        first = self.scores(experiment, condition, metric, corpus=corpus)
        second = self.scores(experiment, against, metric, corpus=corpus)
        return (first - second).mean()

    def score_interval(self, gain):
        """Return the score and plain interval of the model with gaze, in a row of `gains`."""
        labels = gain[["experiment", "corpus", "condition"]]
        return select(self.table("evaluation/score_intervals.csv"), **labels).iloc[0]


def select(table, **labels):
    """Return the rows that have these values in these columns. There must be some."""
    for column, value in labels.items():
        table = table[table[column] == value]
    assert not table.empty, f"no result has {labels}"
    return table


def recorded_runs(pattern):
    """Return the runs whose JSON files in results/runs match a glob pattern."""
    paths = (ROOT / "results" / "runs").glob(pattern)
    return [Record(path) for path in paths]


def only_if(is_true, statement):
    """Return the statement if the results support it, and otherwise one that no page has."""
    return statement if is_true else f"[the results no longer support this] {statement}"


def signed(value, digits=2):
    return f"{value:+z.{digits}f}".replace("-", "−")


def with_interval(row):
    low, high = signed(row["low_corrected"]), signed(row["high_corrected"])
    return f"{signed(row['difference'])} [{low}, {high}]"


def with_plain_interval(row):
    return f"{row['score']:.1f} [{row['low']:.1f}, {row['high']:.1f}], plain"


def span(values, write="{:.2f}".format):
    return f"{write(min(values))} to {write(max(values))}"


def is_clear(rows):
    return rows["low_corrected"] > 0


def is_ruled_out(rows):
    return rows["high_corrected"] < rows["published"]


def is_no_gain(row):
    return row["difference"] < 0 and is_ruled_out(row)


def is_no_clear_gain(row):
    """Tell whether a difference is above 0, may be chance, and rules out the published gain."""
    return row["difference"] > 0 and not is_clear(row) and is_ruled_out(row)


def is_open(row):
    return row["verdict"] == "too small to tell"


def gaze_never_leads(study):
    """Tell whether Klerke et al.'s cascade is nowhere clearly better than one of its controls."""
    rows = select(study.comparisons, condition=CASCADE)
    against_controls = rows[rows["against"].str.startswith("cascaded_")]
    return not against_controls.empty and not is_clear(against_controls).any()


def sentiment_tests(study):
    """Return the comparisons of gaze with a control in sentiment, and whether each is a win."""
    rows = select(study.comparisons, experiment="sentiment")
    is_gaze = rows["condition"].isin(["recorded", "predicted"])
    tests = rows[is_gaze & (rows["against"] != "predicted")]
    even_scores = [study.score("sentiment", "uniform", metric) for metric in tests["metric"]]
    is_weak = (tests["against"] != "uniform") & (tests["against_score"] < even_scores)
    return tests.assign(is_win=is_clear(tests), control_is_weak=is_weak)


def findings_on_both_pages(study):
    compressor = study.gain("paper_model")
    yield only_if(
        is_no_clear_gain(compressor),
        "compressor, trained on their amount of data, gaze gives no clear gain. "
        f"It adds {compressor['difference']:.1f} points out of 100, which may be chance, and "
        f"the published gain of {compressor['published']:.1f} is ruled out.",
    )
    hinted = study.pair("paper_model", "hinted", "no_fixation")
    yield only_if(
        is_clear(hinted),
        "The same compressor can use a good signal: when we tell it which words to keep, "
        f"and get a tenth of those hints wrong, it gains about {hinted['difference']:.0f} points.",
    )

    paraphraser = study.gain("paper_paraphraser")
    distance_from_paper = abs(paraphraser["difference"] - paraphraser["published"])
    yield only_if(
        is_open(paraphraser) and distance_from_paper < MARGIN,
        "Our copy of their paraphraser leaves the question open. With gaze it gains "
        f"{paraphraser['difference']:.1f} points, about as published, but that may be chance, and "
        f"a control with shuffled gaze gains {paraphraser['control']:.1f}.",
    )
    variants = study.gains_of_our_variants
    (published_gain,) = set(variants["published"].round(1))  # it is the same in both tasks
    yield only_if(
        not is_clear(variants).any() and is_ruled_out(variants).all(),
        f"In all {NUMBER_WORDS[len(variants)]} settings that we tried, gaze gives no clear gain, "
        f"and the published gain of {published_gain} is ruled out.",
    )

    yield only_if(
        is_clear(study.headline("multitask")) and gaze_never_leads(study),
        "Klerke et al.'s model does beat its baseline on the Google corpus, but it does about "
        "as well with its gaze shuffled or left out, so we cannot credit gaze.",
    )

    tests = sentiment_tests(study)
    weak_wins = tests["is_win"] & tests["control_is_weak"]
    yield f"aze beats a control in {tests['is_win'].sum()} of {len(tests)} comparisons"
    yield f"{NUMBER_WORDS[weak_wins.sum()]} of those wins"


def neither_claim_holds(study):
    return not is_clear(study.sood_gains).any() and gaze_never_leads(study)


def training_pairs(study, corpus):
    """Return a corpus's number of training pairs, to the nearest thousand."""
    size = select(study.table("corpora/sizes.csv"), corpus=corpus)["train"].item()
    return f"{round(size, -3):,}"


def statement_on_missing_experiment(study):
    return only_if(study.unfinished == {"full_width"}, "One planned experiment was not run")


def readme(study):
    yield from findings_on_both_pages(study)
    yield only_if(neither_claim_holds(study), "We could confirm neither claim.")
    audit = select(study.comparisons, experiment="audit")
    helps, does_not_help, cannot_tell = count_answers(audit).values()
    yield only_if(
        not is_clear(study.pairs("audit", "lexical_gaze", "lexical")).any(),
        f"gaze helps in {helps} tests and does not help in {does_not_help}, and {cannot_tell} "
        "cannot tell. In none does it clearly add to word length and frequency.",
    )
    yield statement_on_missing_experiment(study)
    yield f"for every run, in about {round(training_hours(), -1):.0f} CPU-hours"
    # These are no results. The size of the download is that of docs/data.md.
    yield "Two papers claim"
    yield "runs from 0 to 100. A line is our 95% interval"
    yield only_if("over 620 MB" in (ROOT / "docs/data.md").read_text("utf-8"), "over 620 MB")


def training_hours():
    runs = recorded_runs("**/*.json")
    cpu_seconds = sum(run.record["made"]["cpu_seconds"] for run in runs)
    return cpu_seconds / 3600


def report(study):
    yield from findings_on_both_pages(study)
    yield from summary(study)
    yield from method(study)
    yield from soods_gains(study)
    yield from copy_of_compressor(study)
    yield from variant_of_compressor(study)
    yield from copy_of_paraphraser(study)
    yield from variant_of_paraphraser(study)
    yield from soods_ablations(study)
    yield from soods_saliency_model(study)
    yield from earlier_systems(study)
    yield from klerkes_gains(study)
    yield from klerkes_cause(study)
    yield from explanations_for_sood(study)
    yield from reliance_on_gaze(study)
    yield from gaze_as_predictor_of_kept_words(study)
    yield from size_of_soods_baseline(study)
    yield from explanations_for_klerke(study)
    yield from evidence_in_favour(study)
    yield from audit_of_other_tasks(study)
    yield from unfinished_work(study)


def summary(study):
    yield only_if(neither_claim_holds(study), "Neither paper's claim for gaze is confirmed.")
    yield only_if(neither_claim_holds(study), "gaze gave neither method a clear gain of its own")

    distances = []
    for task in ("compression", "multitask"):
        row = study.headline(task)
        paper_score = published(task).loc[(row["corpus"], row["against"]), "f1"]
        distances.append(abs(row["against_score"] - paper_score))
    yield f"come within {int(max(distances)) + 1} points of the published scores"

    paper_baseline = published("multitask").loc[("google", "baseline"), "f1"]
    shortfall = paper_baseline - study.gain("long_multitask")["against_score"]
    yield f"as in its paper, its score falls to {shortfall:.1f} points below Klerke et al.'s."


def method(study):
    regression = study.comparisons[study.comparisons["condition"].str.endswith("_regression")]
    has_gain = is_clear(select(regression, against="baseline")).any()
    yield only_if(not has_gain, "rereading show no clear gain on any test set")
    yield "They try two measures of gaze"
    corpora = select(study.gains, experiment="multitask")["corpus"]
    yield f"each of its {NUMBER_WORDS[corpora.isin(BROADCAST).sum()]} annotators"

    paper_params = YAML(typ="safe").load(ROOT / "pipelines" / "paper" / "params.yaml")
    yield f"compressor has {study.params['compression']['model']['hidden']} units"
    yield f"paraphraser {study.params['paraphrase']['model']['hidden']},"
    yield f"Sood et al. have {paper_params['compression']['model']['hidden']:,}."
    yield f"two sets of Google pairs, a smaller one of {training_pairs(study, 'google')}"
    yield f"and the paper's {training_pairs(study, 'google_200k')}."

    paper_f1 = published("multitask")["f1"]
    keep_all = study.scores("multitask", "keep_all", "f1").droplevel("seed")
    beats_all = all(keep_all[corpus] > paper_f1[corpus].max() for corpus in BROADCAST)
    yield only_if(beats_all, "keeping every word beats all of them in F1")

    of_the_papers = study.comparisons["experiment"].isin(study.gains["experiment"])
    yield f"with {span(study.comparisons['seeds'][of_the_papers], str)} seeds"
    # These define the terms, as lib/metrics/comparisons.py does.
    yield "Both run from 0 to 100."
    yield "Each 95% interval"
    yield "is clear if its interval lies above 0, and a published gain is ruled out if"
    yield f"is negligible if its plain 90% interval lies within {MARGIN} points of 0."
    yield "is too small to tell from chance if its interval includes 0, unless it is negligible"
    yield "or rules out a published gain."
    yield "If a published gain is ruled out, the tables also describe our own difference."
    yield "We write no gain if the measured difference is below 0, and no clear gain if"
    yield "it is above 0 but may be chance. Where negligible applies, we write that instead."
    yield "Negligible rests on the plain 90% interval, which is narrower than the one shown."


def start_of_claim(claim, row):
    """Return a row of Table 1, from its claim to the end of our interval."""
    return f"{claim} | {signed(row['published'], 1)} | {with_interval(row)}"


def soods_gains(study):
    rows = select(study.sood_gains, is_headline=True)
    includes_zero = (rows["low_corrected"] < 0) & (rows["high_corrected"] > 0)
    yield only_if(
        list(rows["experiment"]) == PAPERS_OWN_MODELS
        and includes_zero.all()
        and is_ruled_out(study.headline("compression"))
        and not is_ruled_out(study.headline("paraphrase")),
        "both of our intervals with gaze include 0. The compressor's interval ends below the "
        "published gain, and the paraphraser's includes it.",
    )
    yield "the control differs from the model with gaze in two ways"


def copy_of_compressor(study):
    row = study.gain("paper_model")
    yield only_if(
        is_no_clear_gain(row),
        start_of_claim("Gaze improves their compressor, in our copy (F1)", row)
        + f" | shuffled gaze: {signed(row['control'])} | "
        "No clear gain; the published gain is ruled out |",
    )
    paper = published("compression").loc["google_200k", "f1"]
    yield (
        f"scores {row['against_score']:.1f} F1 without gaze and {row['score']:.1f} with it, "
        f"where they report {paper['no_fixation']:.1f} and {paper['ours']:.1f}."
    )
    with_gaze = study.scores("paper_model", "ours", "f1")
    without_gaze = study.scores("paper_model", "no_fixation", "f1")
    differences = with_gaze - without_gaze
    lead_count = (differences > 0).sum()
    yield only_if(
        is_no_clear_gain(row),
        f"Gaze leads in {NUMBER_WORDS[lead_count]} of the {NUMBER_WORDS[row['seeds']]} seeds, but "
        f"the seeds' differences run from {span(differences, signed)}, and the interval "
        "includes 0.",
    )
    yield only_if(is_ruled_out(row), "with no bypass, and rules out the published gain too.")

    over_none = study.pair("paper_model", "frozen", "no_fixation")
    over_shuffled = study.pair("paper_model", "frozen", "shuffled")
    yield only_if(
        is_open(over_none) and is_open(over_shuffled),
        f"differs from no gaze by {with_interval(over_none)}, and from shuffled gaze by "
        f"{with_interval(over_shuffled)}. With {NUMBER_WORDS[over_none['seeds']]} seeds, both "
        "differences are too small to tell.",
    )


def variant_of_compressor(study):
    row = study.gain("large_corpus")
    # The shuffled control ran only on 8,000 pairs, which Table 1 marks with an asterisk.
    control = study.gain("compression")["control"]
    yield only_if(
        is_no_gain(row),
        start_of_claim("The same in our variant (F1)", row)
        + f" | shuffled gaze: {signed(control)}* | "
        "No gain; the published gain is ruled out |",
    )


def copy_of_paraphraser(study):
    row = study.gain("paper_paraphraser")
    yield only_if(
        is_open(row) and not is_ruled_out(row),
        start_of_claim("Gaze improves their paraphraser, in our copy (BLEU)", row)
        + f" | shuffled gaze: {signed(row['control'])} | "
        "Too small to tell: the interval includes 0 and the published gain |",
    )
    paper = published("paraphrase").loc["quora_50k", "bleu"]
    yield (
        f"It scores {row['against_score']:.1f} BLEU without gaze and {row['score']:.1f} with it, "
        f"where they report {paper['no_fixation']:.1f} and {paper['ours']:.1f}."
    )
    with_gaze = study.scores("paper_paraphraser", "ours", "bleu")
    without_gaze = study.scores("paper_paraphraser", "no_fixation", "bleu")
    yield only_if(
        (with_gaze > without_gaze).all() and not is_clear(row),
        f"Gaze leads in each of the {NUMBER_WORDS[row['seeds']]} seeds, but by so varied an amount "
        "that the interval includes 0.",
    )
    low, high = signed(row["control_low"]), signed(row["control_high"])
    yield f"Shuffled gaze gains {signed(row['control'])} [{low}, {high}] too,"
    lead = study.pair("paper_paraphraser", "ours", "shuffled")
    yield only_if(is_open(lead), f"leads shuffled gaze by {with_interval(lead)}, so we cannot tell")

    copying = study.difference("paper_paraphraser", "ours", "no_fixation", "self_bleu", "quora_50k")
    penalised = study.pair("paper_paraphraser", "ours", "no_fixation", metric="ibleu")
    yield only_if(copying > 0, "With gaze, this paraphraser also copies more of the question")
    yield f"(iBLEU), its gain is {with_interval(penalised)}."


def variant_of_paraphraser(study):
    row = study.gain("paraphrase")
    yield only_if(
        is_no_gain(row),
        start_of_claim("The same in our variant (BLEU)", row)
        + f" | shuffled gaze: {signed(row['control'])} | "
        "No gain; the published gain is ruled out |",
    )
    fixed = study.pair("paraphrase", "frozen", "no_fixation")
    is_loss = fixed["verdict"] == "harms"
    yield only_if(is_loss, f"a loss in that variant, of {with_interval(fixed)}")
    shuffled = study.pair("paraphrase", "frozen", "shuffled")
    is_unclear_lead = shuffled["difference"] > 0 and not is_clear(shuffled)
    yield only_if(is_unclear_lead, "lowers the score further, though not clearly")

    scores = ["score", "against_score"]
    theirs = study.gain("paper_paraphraser")
    copying = study.score("paraphrase", "copy", "bleu")
    yield only_if(
        (row[scores] > theirs[scores]).all() and copying > row[scores].max(),
        f"higher than our copy, with gaze ({row['score']:.1f} BLEU) and without "
        f"({row['against_score']:.1f}), but simply copying the question scores higher still "
        f"({copying:.1f})",
    )


def soods_ablations(study):
    def row_of_table(claim, row):
        asterisk = "*" if row["corpus"] == "google" else ""
        if is_ruled_out(row):
            verdict = "Negligible; the published gain is ruled out"
            is_supported = row["verdict"] == "negligible"
        else:
            verdict = "Too small to tell"
            is_supported = is_open(row)
        return only_if(is_supported, start_of_claim(claim, row) + f"{asterisk} | | {verdict} |")

    ablations = [
        ("fixed gaze, in our copy of the compressor", "paper_model", "frozen"),
        ("never saw gaze, in our variant of the compressor", "compression", "random_init"),
        ("the other task, in our variant of the compressor", "compression", "weight_swap"),
    ]
    for words, experiment, against in ablations:
        f1 = study.pair(experiment, "ours", against)
        bleu = study.pair("paraphrase", "ours", against)
        compression_row = row_of_table(f"{words} (F1)", f1)
        paraphrase_row = row_of_table("The same in our variant of the paraphraser (BLEU)", bleu)
        yield f"{compression_row} | {paraphrase_row}"


def soods_saliency_model(study):
    paper = published("tsm")
    paper_model = paper.xs("hybrid", level="condition")
    ours = study.scores("tsm", "hybrid", "pos_rho").groupby("corpus").mean()
    length = study.scores("tsm", "length", "pos_rho")
    yield only_if(
        ours.min() >= paper_model["pos_rho"].min(),
        f"(correlation) | {span(paper_model['pos_rho'])} | {span(ours)} | "
        f"word length: {span(length)} | Reproduced, though word length comes close |",
    )
    yield f"(correlation) | {span(paper_model['pos_rho'][['dundee', 'mqa']])} | | | Not run;"

    errors = ["mse", "jsd"]
    paper_savings = paper.xs("no_pretraining", level="condition")[errors] - paper_model[errors]
    savings = study.pairs("tsm", "hybrid", "no_pretraining")
    clear_count = NUMBER_WORDS[is_clear(savings).sum()]
    yield only_if(
        paper_savings.min(axis=None) >= 0 and savings["difference"].min() > 0,
        "lower or equal on every corpus | lower on every corpus | | "
        f"Clearly lower on {clear_count} of {NUMBER_WORDS[len(savings)]} corpora |",
    )


def earlier_systems(study):
    def start_of_row(task, rival, unit, rival_format=".1f"):
        row = study.headline(task)
        paper = published(task).loc[row["corpus"], row["metric"]]
        ours = study.score_interval(row)
        text = (
            f"at {paper[rival]:{rival_format}} {unit} | {paper[row['condition']]:.1f} | "
            f"{with_plain_interval(ours)} |"
        )
        return text, ours, paper[rival]

    text, ours, rival = start_of_row("compression", "zhao_syntax_evaluator", "F1")
    other_f1 = study.score(ours["experiment"], "ours", "f1_strings")
    yield only_if(
        ours["high"] < rival,
        f"{text} no gaze: {study.headline('compression')['against_score']:.1f} | "
        "Below that system. With the other common F1, a mean over sentences, ours is "
        f"{other_f1:.1f} |",
    )
    text, ours, rival = start_of_row("paraphrase", "patro", "BLEU")
    copying = study.score("paraphrase", "copy", "bleu")
    yield only_if(
        rival < ours["low"] and ours["score"] < copying,
        f"{text} copying the question: {copying:.1f} | Reproduced, but copying scores higher",
    )
    text, ours, rival = start_of_row("multitask", "filippova", "F1", ".0f")
    control = study.score("multitask", "cascaded_no_gaze", "f1", corpus="google")
    is_a_point_below = round(rival - ours["score"]) == 1
    interval_reaches_rival = rival < ours["high"]
    yield only_if(
        is_a_point_below and interval_reaches_rival,
        f"{text} no gaze task: {control:.1f} | A point below the earlier system, whose",
    )


def klerkes_gains(study):
    google = study.headline("multitask")
    shuffled = study.difference("multitask", "cascaded_shuffled", "baseline", "f1", "google")
    yield only_if(
        is_clear(google) and gaze_never_leads(study),
        start_of_claim("cascade on Google (F1)", google)
        + f" | no gaze task: {signed(google['control'])}; shuffled gaze: {signed(shuffled)} | "
        "Not confirmed: the cascade gains, but not clearly more than its controls |",
    )
    broadcast = select(study.gains, experiment="multitask", metric="accuracy")
    paper_gains = span(broadcast["published"], lambda gain: signed(gain, 1))
    yield only_if(
        not is_clear(broadcast).any() and gaze_never_leads(study),
        f"(accuracy) | {paper_gains} | {span(broadcast['difference'], signed)}; see Table 2 | "
        f"no gaze task: {span(broadcast['control'], signed)} | "
        "Not confirmed: no interval lies above 0, against the baseline or the control |",
    )
    row = study.pair("multitask", "multitask_first_pass", "baseline")
    yield only_if(
        is_open(row),
        start_of_claim("(F1)", row) + " | | Too small to tell |",
    )
    row = study.pair("multitask", CASCADE, "multitask_first_pass")
    control = study.difference("multitask", "cascaded_no_gaze", row["against"], "f1", "google")
    yield only_if(
        row["verdict"] == "reproduced",
        start_of_claim("(F1)", row)
        + f" | no gaze task: {signed(control)} | Reproduced, but this says nothing of gaze |",
    )


def klerkes_cause(study):
    yield only_if(gaze_never_leads(study), "is never clearly behind the cascade with gaze")
    by_accuracy = study.pair("multitask", CASCADE, "baseline", metric="accuracy", corpus="google")
    yield only_if(
        not is_clear(by_accuracy),
        f"By accuracy, even the gain is not clear: it is {with_interval(by_accuracy)}.",
    )
    shuffled = study.pair("multitask", CASCADE, "cascaded_shuffled")
    no_gaze = study.pair("multitask", CASCADE, "cascaded_no_gaze")
    yield f"leads shuffled gaze by {with_interval(shuffled)} F1, which is {shuffled['verdict']}"
    yield f"the cascade with no gaze task by {with_interval(no_gaze)}."

    by_f1 = study.pairs("multitask", CASCADE, "baseline", metric="f1")
    clear = by_f1[by_f1["corpus"].isin(BROADCAST) & is_clear(by_f1)]
    yield f"gains clearly for {NUMBER_WORDS[len(clear)]} annotator,"
    for row in clear.itertuples():
        control = study.difference("multitask", "cascaded_no_gaze", "baseline", "f1", row.corpus)
        yield f"by {signed(row.difference)}, but it gains {signed(control)} there with no gaze task"
    yield only_if(
        gaze_never_leads(study) and round(no_gaze["high_corrected"]) == 1,
        "of about a point, so the claim is unsupported here, though not refuted",
    )


def explanations_for_sood(study):
    hinted = study.pair("paper_model", "hinted", "no_fixation")
    oracle = study.pair("compression", "oracle", "uniform")
    yield only_if(is_clear(hinted) and is_clear(oracle), "The attention can carry a gain (shown).")
    yield f"with 10% of its marks wrong gains {with_interval(hinted)} F1 over no gaze."
    yield f"gains {with_interval(oracle)} F1 over even weights"
    attention = study.difference("paraphrase", "no_fixation", "baseline", "bleu", "quora_50k")
    # iBLEU is BLEU with a penalty for copying.
    penalised = study.difference("paraphrase", "no_fixation", "baseline", "ibleu", "quora_50k")
    yield only_if(penalised < attention / 2, f"adds {attention:.1f} BLEU, largely by copying more")

    rows = study.gains_of_our_variants
    never_returns = is_ruled_out(rows).all() and not is_clear(rows).any()
    yield only_if(
        never_returns,
        "No setting that we tried brings Sood et al.'s gain back in our variants (shown).",
    )
    yield only_if(
        never_returns,
        f"None of our variants' {NUMBER_WORDS[len(rows)]} settings in Table 2 shows a clear gain, "
        "and the published gain is ruled out in each",
    )
    longer = study.gain("long_paraphrase")
    usual = study.gain("paraphrase")
    is_lower = longer["score"] < usual["score"] and longer["against_score"] < usual["against_score"]
    yield only_if(is_lower, "and scores lower with and without gaze.")
    yield "Since saliency sums to 1, it also shrinks every attention score"
    yield "rescaled it to a mean of 1."


def mean_reliance_scores(condition):
    """Return the seeds' mean F1 in `paper_model`, as trained and with the saliency replaced."""
    runs = recorded_runs(f"paper_model/*/{condition}-*.reliance.json")
    return pd.DataFrame(run.scores() for run in runs).mean()


def reliance_on_gaze(study):
    falls = []
    for condition, name in [("frozen", "fixed"), ("ours", "adapted")]:
        scores = mean_reliance_scores(condition)
        yield f"from {scores['f1']:.1f} to {scores['f1_shuffled']:.1f} with {name} gaze"
        falls.append(scores["f1"] - scores["f1_shuffled"])
    yield only_if(min(falls) > LARGE_FALL, "does not ignore its saliency (shown).")
    yield f"trained without gaze scores {study.gain('paper_model')['against_score']:.1f}."


def gaze_as_predictor_of_kept_words(study):
    auc = study.score("dose", "gaze", "auc", variant="keys")
    yield only_if(abs(auc - 0.5) < 0.05, "gaze says little about which words to keep (shown).")
    yield f"It is {auc:.2f}, where a coin has 0.5."
    explained = select(study.table("signals/explained.csv"), text="news", model="TSM")
    yield f"explain {explained['explained'].item():.0f}% of the variance"

    needed = select(study.table("dose/needed.csv"), variant="keys").set_index("against")
    fixed, adapted = needed.loc["frozen"], needed.loc["ours"]
    yield "This may be why gaze does not help (hypothesis)."
    yield f"the paper's gain with fixed gaze, of {fixed['published']:.1f} F1."
    yield f"needs an AUC of {fixed['auc']:.2f}, with a plain interval of"
    yield only_if(
        fixed["low"] <= auc,
        f"[{fixed['low']:.2f}, {fixed['high']:.2f}]. The interval reaches the AUC of gaze",
    )
    yield f"adapted gaze needs {adapted['auc']:.2f} [{adapted['low']:.2f}, {adapted['high']:.2f}]"


def size_of_soods_baseline(study):
    same_size = study.pair("large_corpus", "no_fixation", "baseline")
    over_one_layer = study.pair("one_layer", "no_fixation", "one_layer")
    by_layers = study.pair("one_layer", "baseline", "one_layer")
    millions = published("compression").loc["google_200k", "parameters"] / 1e6
    layers = NUMBER_WORDS[study.params["compression"]["model"]["layers"]]
    yield only_if(is_clear(by_layers), "may be weak because it is small (partly shown).")
    yield f"scores {same_size['published']:.1f} F1 above their baseline without attention."
    yield f"models have {layers} layers, attention adds {with_interval(same_size)}."
    yield only_if(
        not is_clear(over_one_layer),
        f"a baseline of one layer by {with_interval(over_one_layer)}, which is not clear.",
    )
    yield only_if(is_clear(by_layers), f"{layers} layers beat one by {with_interval(by_layers)}.")
    yield f"their baseline has {millions['baseline']:.0f} million parameters"
    yield f"against {millions['no_fixation']:.0f} million"


def explanations_for_klerke(study):
    by_f1 = study.pair("single_task", "compression_only", "baseline")
    by_accuracy = study.pair("single_task", "compression_only", "baseline", metric="accuracy")
    is_partly_shown = is_clear(by_f1) and not is_clear(by_accuracy)
    yield only_if(is_partly_shown, "weakened by its supertag task (partly shown).")
    yield f"beats their baseline by {with_interval(by_f1)} F1."
    yield only_if(is_partly_shown, "barely excludes 0, and the one for accuracy does not")
    lead = study.pair("single_task", CASCADE, "compression_only")
    yield f"this compressor by only {with_interval(lead)}."

    longer = study.gain("long_multitask")
    epochs = study.params["follow_ups"]["long_multitask"]["training"]["epochs"]
    yield only_if(
        longer["against_score"] < study.headline("multitask")["against_score"],
        f"After {epochs} epochs the baseline is worse still, and the cascade gains "
        f"{signed(longer['difference'])} with gaze and {signed(longer['control'])} with no gaze",
    )


def evidence_in_favour(study):
    texts = select(study.table("sentiment/corpus.csv"), what="texts")["count"].item()
    yield f"each of {texts} short texts"
    yield f"is judged by {NUMBER_WORDS[sentiment_tests(study)['metric'].nunique()]} metrics"
    wins = select(sentiment_tests(study), is_win=True)
    predicted = select(wins, condition="predicted")
    yield f"{NUMBER_WORDS[len(predicted)]} of them with predicted gaze"
    yield only_if(predicted["control_is_weak"].all(), "including both with predicted gaze")
    accuracy = study.pair("sentiment", "recorded", "uniform", metric="accuracy")
    yield only_if(
        list(wins.index[~wins["control_is_weak"]]) == [accuracy.name],
        f"remaining win is of recorded gaze over even weights, by {with_interval(accuracy)}",
    )
    auc = study.pair("sentiment", "recorded", "uniform", metric="auc")
    yield only_if(is_open(auc), f"that gain is {with_interval(auc)} points and too small to tell")

    few = study.pair("few_shot", "gaze", "no_gaze")
    pairs = study.params["few_shot"]["pairs"]
    yield f"{pairs} training pairs, the effect of gaze is {few['verdict']}."
    many = study.pair("backbones", "ours", "no_fixation")
    yield only_if(many["seeds"] == 1, f"{signed(many['difference'])} F1, but that is a single seed")


def audit_of_other_tasks(study):
    audit = select(study.comparisons, experiment="audit")
    yield f"to {NUMBER_WORDS[audit['corpus'].nunique()]} other tasks,"
    yield f"in {NUMBER_WORDS[audit['variant'].nunique()]} ways each"
    answers = count_answers(audit)
    helps, does_not_help, cannot_tell = (NUMBER_WORDS[count] for count in answers.values())
    yield (
        f"Of those {sum(answers.values())} tests, gaze helps in {helps} and does not help in "
        f"{does_not_help}, and {cannot_tell} cannot tell."
    )

    def as_feature(condition, against):
        rows = study.pairs("audit", condition, against, variant="feature")
        return rows.set_index("corpus").loc[["cwi", "ewt"]]

    gaze = as_feature("gaze", "none")
    hard_words, tags = gaze["difference"]
    yield only_if(
        is_clear(gaze).all() and is_clear(as_feature("gaze", "shuffled")).all(),
        f"gains {hard_words:.1f} points in spotting hard words and {tags:.1f} in tagging parts of "
        "speech, and it beats shuffled gaze in both.",
    )
    hard_words, tags = as_feature("lexical", "none")["difference"]
    yield only_if(
        not is_clear(study.pairs("audit", "lexical_gaze", "lexical")).any(),
        f"gain {hard_words:.1f} and {tags:.1f} there, and in no test does gaze clearly add to",
    )


def unfinished_work(study):
    """Yield the statements about what has not been run. Each fails once that run is reported."""
    yield statement_on_missing_experiment(study)
    published_gain = study.headline("compression")["published"]
    yield only_if(
        "full_width" in study.unfinished,
        f"at their width (F1) | {signed(published_gain, 1)} | | | "
        "Planned for the smaller set, and not run |",
    )

    corpora = set(study.metrics["corpus"])
    bleu = published("paraphrase").loc["quora_100k", "bleu"]
    yield only_if(
        "quora_100k" not in corpora,
        f"on 100,000 pairs (BLEU) | {signed(bleu['ours'] - bleu['no_fixation'], 1)} | | | Not run",
    )
    f1 = published("multitask").loc["ziff_davis", "f1"]
    sentences = published("corpora").loc[("ziff_davis", "test"), "sentences"]
    yield only_if(
        "ziff_davis" not in corpora,
        f"with {sentences:.0f} test sentences | up to {signed(f1.max() - f1['baseline'], 1)} | | | "
        "Not run,",
    )
