"""Write the sample in data/own/: `python pipelines/demo/write_sample.py`.

Its phrases are model-written and are combined at random. Its gaze is simulated by E-Z Reader.
Each word is given as word:category, with the categories' short names in CATEGORIES.

The labels of compression and sentiment follow a cue that the small models can hardly see, and
follow it only most of the time. So a rule that points to the cue gains, the oracle gains more,
and no model is always right.
"""

import random
from pathlib import Path

import pandas as pd

from gazenlp import scan_paths, trials

FOLDER = Path(__file__).parent / "data" / "own"
CATEGORIES = {
    "d": "NP/N",
    "a": "N/N",
    "n": "N",
    "v": r"(S\NP)/NP",
    "p": r"((S\NP)\(S\NP))/NP",
    "o": "(S/S)/NP",
}
ADJECTIVES = "local young exhausted well-known ambitious retired determined quiet".split()
PEOPLE = """baker mayor astronomer nurse engineer librarian farmer violinist shopkeeper pilot
    archaeologist teacher photographer judge""".split()
ACTS = "bought restored discovered sold painted inspected donated found photographed lost".split()
QUALITIES = "old enormous wooden tiny abandoned beautiful rare damaged".split()
THINGS = "boat telescope manuscript bridge clock piano greenhouse map bicycle sculpture".split()
OPENINGS = [
    "After:o the:d storm:n",
    "Despite:o the:d freezing:a weather:n",
    "During:o the:d annual:a festival:n",
    "In:o a:d surprising:a move:n",
    "Before:o the:d election:n",
]
ENDINGS = [
    "near:p the:d harbour:n",
    "for:p a:d regional:a museum:n",
    "with:p some:d neighbours:n",
    "at:p an:d auction:n",
    "on:p a:d rainy:a morning:n",
    "without:p any:d help:n",
]
DEALS = "bought sold insured restored".split()
PLACES = [
    "at an auction",
    "near the harbour",
    "during the festival",
    "at a fair",
    "after the storm",
]
GOALS = """learn Spanish, repair a bicycle, grow tomatoes, save money, read faster, bake bread,
    find a job, sleep better, write a novel, train a puppy, play the piano, run a marathon,
    buy a telescope, paint a wall, remember names, travel cheaply"""
SETTINGS = ["", " at home", " in winter", " without a teacher", " this year", " as a student"]
QUESTIONS = [
    ("How can I {}?", "What is the best way to {}?"),
    ("What should I do to {}?", "How do I {}?"),
    ("Is it hard to {}?", "How difficult is it to {}?"),
    ("Why do people want to {}?", "What makes people want to {}?"),
]
VERDICTS = {
    1: "lovely excellent wonderful great charming splendid".split(),
    -1: "awful dull broken terrible ugly useless".split(),
}
FOLLOWS_CUE = 0.9  # the share of labels that do
Tagged = list[tuple[str, str]]  # each token with its category


def maybe(choose: random.Random, options: list[str], ending: str = "") -> str:
    return choose.choice(options) + ending if choose.random() < 0.6 else ""


def sentence(choose: random.Random) -> Tagged:
    opening = maybe(choose, OPENINGS, " ,:,")
    parts = [
        opening,
        "the:d" if opening else "The:d",
        maybe(choose, ADJECTIVES, ":a"),
        f"{choose.choice(PEOPLE)}:n {choose.choice(ACTS)}:v the:d",
        maybe(choose, QUALITIES, ":a"),
        f"{choose.choice(THINGS)}:n",
        maybe(choose, ENDINGS),
        ".:.",
    ]
    items = [item.split(":") for item in " ".join(parts).split()]
    return [(token, CATEGORIES.get(short, short)) for token, short in items]


def text(tokens: Tagged) -> str:
    return " ".join(token for token, _ in tokens).replace(" ,", ",").replace(" .", ".")


def compression(choose: random.Random) -> dict[str, str]:
    """A sale. Its place and price are mostly kept if the price is 50,000 or more.

    Few such numbers have a word vector, so a network cannot tell a high price from a low one.
    """
    price = choose.randrange(10_000, 90_000)
    newsworthy = (price >= 50_000) == (choose.random() < FOLLOWS_CUE)
    parts = [
        ("The", True),
        (maybe(choose, ADJECTIVES), choose.random() < 0.4),
        (f"{choose.choice(PEOPLE)} {choose.choice(DEALS)} the", True),
        (maybe(choose, QUALITIES), choose.random() < 0.4),
        (choose.choice(THINGS), True),
        (f"{choose.choice(PLACES)} for {price} pounds", newsworthy),
        (".", True),
    ]
    pairs = [(token, keep) for part, keep in parts for token in part.split()]
    tokens, labels = zip(*pairs, strict=True)
    return {"tokens": " ".join(tokens), "keep": " ".join(str(int(keep)) for keep in labels)}


def review(choose: random.Random, label: int) -> str:
    """Two verdicts, of which the last mostly counts; or one word of praise, perhaps sarcastic."""
    if choose.random() < 0.2:
        return choose.choice(VERDICTS[1]).capitalize() + "!"
    last = label if choose.random() < FOLLOWS_CUE else -label
    first = last if choose.random() < 0.5 else -last
    person, thing, other = choose.choice(PEOPLE), *choose.sample(THINGS, 2)
    opening = f"The {person} found the {thing} {choose.choice(VERDICTS[first])}"
    link = "and" if first == last else "but"
    return f"{opening}, {link} the {other} was {choose.choice(VERDICTS[last])}."


def gaze_table(sentences: list[str], seed: int) -> pd.DataFrame:
    """Four simulated readers; a text is two sentences."""
    readers = []
    for reader in range(4):
        words = trials(" ".join(sentences), readers=1, seed=seed + reader)
        table = pd.DataFrame({"text": words["sentence"] // 2 + 1})
        table.insert(0, "reader", f"simulated_{reader + 1}")
        table["position"] = table.groupby("text").cumcount() + 1
        table["word"] = words["word"]
        table[["first_pass", "total"]] = words[["first_pass", "tt"]].round().astype(int)
        readers.append(table)
    return pd.concat(readers)


def write_sentiment(choose: random.Random) -> None:
    """Judgements of things, and two simulated readers' fixations, in Mishra et al.'s layout."""
    labels = [1, -1] * 60
    texts = [review(choose, label) for label in labels]
    table = pd.DataFrame({"Text": texts, "Default_Polarity": labels})
    table.to_csv(FOLDER / "sentiment.csv", index_label="Text_ID")
    looks = scan_paths(" ".join(texts), readers=2)
    columns = {
        "Participant_ID": "simulated_" + (looks["reader"] + 1).astype(str),
        "Text_ID": looks["sentence"],
        "Word_ID": looks["position"] + 1,
        "Word": looks["word"],
        "Fixation_Duration": looks["duration"].round().astype(int),
    }
    pd.DataFrame(columns).to_csv(FOLDER / "sentiment_simulated_fixations.csv", index=False)


def main() -> None:
    choose = random.Random(0)

    def sentences(count: int) -> list[Tagged]:
        return [sentence(choose) for _ in range(count)]

    (FOLDER / "news.txt").write_text("\n\n".join(map(text, sentences(200))) + "\n")
    for name, count, seed in (("gaze", 60, 0), ("gaze_unseen", 16, 4)):
        table = gaze_table([text(tokens) for tokens in sentences(count)], seed)
        table.to_csv(FOLDER / f"simulated_{name}.csv", index=False)
    rows = [compression(choose) for _ in range(300)]
    pd.DataFrame(rows).to_csv(FOLDER / "compression.tsv", sep="\t", index=False)
    lines = [" ".join(f"{token}|X|{tag}" for token, tag in row) for row in sentences(80)]
    (FOLDER / "supertags.txt").write_text("\n".join(lines) + "\n")
    pairs = [
        [question.format(goal.strip() + setting) for question in pair]
        for goal in GOALS.split(",")
        for setting in SETTINGS
        for pair in QUESTIONS
    ]
    choose.shuffle(pairs)
    table = pd.DataFrame(pairs, columns=["source", "target"])
    table.to_csv(FOLDER / "paraphrase.csv", index=False)
    write_sentiment(random.Random(1))


if __name__ == "__main__":
    main()
