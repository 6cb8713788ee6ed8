"""How quickly the page of `make show` answers a click, and the card of its two compressors."""

import time
from statistics import median

import pandas as pd

from benchmarks.browser import chromium, click, open_page, show_sentence
from gazenlp.predict.rules import guided, uniform
from gazenlp.rewrite.explanation import NAMED_SALIENCIES, SHIPPED_MODELS
from gazenlp.text.sentences import tokens_of
from gazenlp.weights.checkpoint import shipped
from gazenlp.weights.networks import load_compressor
from lib.data.datasets import Dataset
from lib.metrics.compression import micro_f1
from lib.pipeline import Pipeline
from lib.show.marking import kept_shares
from lib.show.page import COMPRESSORS, EXAMPLES, Page
from lib.tasks.compression import predict_keep

TARGET_SECONDS = 0.3
CLICKED_WORDS = 7  # the first ones of a sentence
ROUNDS = 2
LONGEST_SENTENCE = (  # it has as many tokens as the page takes
    "The prime minister, who has faced growing pressure from her own party, announced on Monday "
    "that she would not resign before the country had voted on the controversial new "
    "constitution, which her government had drafted in secret during the long winter."
)


def click_times() -> pd.DataFrame:
    """Time clicks on words and on the three saliencies in Chromium, for two sentences."""
    rows = []
    page_without_browser = Page()
    with chromium() as browser, open_page(browser):
        for sentence in (EXAMPLES["compress"][0], LONGEST_SENTENCE):
            show_sentence(browser, sentence)
            words = sentence.split()
            labels = [*words[:CLICKED_WORDS], *NAMED_SALIENCIES] * ROUNDS
            seconds = [click(browser, label) for label in labels]
            cpu_seconds = _cpu_seconds_of_clicks(page_without_browser, sentence, labels)
            rows.append(
                {
                    "tokens": len(tokens_of(words)),
                    "clicks": len(seconds),
                    "median (s)": f"{median(seconds):.2f}",
                    "slowest (s)": f"{max(seconds):.2f}",
                    f"slowest ÷ {TARGET_SECONDS} s": f"{max(seconds) / TARGET_SECONDS:.2f}",
                    "Python's CPU time, median (s)": f"{median(cpu_seconds):.3f}",
                }
            )
    return pd.DataFrame(rows)


def _cpu_seconds_of_clicks(page: Page, sentence: str, labels: list[str]) -> list[float]:
    """Return the CPU time in which the page works out its answer to each click."""
    page.box.value = sentence
    buttons = [*page.word_buttons.children, *page.saliency_buttons.children]
    seconds = []
    for label in labels:
        button = next(button for button in buttons if button.description == label)
        start = time.process_time()
        button.click()
        seconds.append(time.process_time() - start)
    return seconds


def guided_compressors_card() -> pd.DataFrame:
    """Score the two shipped compressors of `explain`. This needs Google's prepared corpus."""
    google = Pipeline().dataset("compression", "google")
    columns = {f"`{model}`": _card_column(model, google) for model in COMPRESSORS}
    return pd.DataFrame(columns).rename_axis("").reset_index()


def _card_column(model: str, google: Dataset) -> dict[str, str]:
    """Return where one compressor comes from, its test scores, and how it responds to marks."""
    network, settings = load_compressor(shipped(SHIPPED_MODELS[model]))
    rows = google["test"][:]
    as_trained = guided(rows, google.vectors(), network.guide, settings)
    evenly = guided(rows, as_trained.vectors, network.guide, settings, uniform)
    f1_as_trained = micro_f1(rows, predict_keep(network, as_trained))
    f1_uniform = micro_f1(rows, predict_keep(network, evenly))
    kept = kept_shares(model)
    low, high = kept.lead_interval
    return {
        "run": f"`{settings['chosen']['run']}`",
        "finished seeds that it was chosen from": str(settings["chosen"]["among"]),
        "F1 with the saliency of its training": f"{f1_as_trained:.1f}",
        "F1 with uniform saliency": f"{f1_uniform:.1f}",
        "marked words kept": f"{kept.marked:.0%}",
        "other words kept": f"{kept.others:.0%}",
        "difference in points, plain 95% interval": f"{kept.lead:.0f} [{low:.0f}, {high:.0f}]",
    }
