"""Write the sample in data/own/: `python pipelines/demo/write_sample.py`.

Its phrases are model-written and are combined at random. Its gaze is simulated by E-Z Reader.
Each word is given as word:category, with the categories' short names in CATEGORIES.
"""

import random
from pathlib import Path

import pandas as pd

from gazenlp import scan_paths, simulate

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
VERDICTS = {1: "lovely excellent wonderful great".split(), -1: "awful dull broken terrible".split()}


def sentence(choose: random.Random) -> list[tuple[str, str, int]]:
    """Tokens with their category, and with 1 if the compression keeps them."""

    def maybe(options: list[str], category: str = "") -> str:
        return choose.choice(options) + category if choose.random() < 0.6 else ""

    opening = maybe(OPENINGS, " ,:,")
    parts = [
        (opening, 0),
        ("the:d" if opening else "The:d", 1),
        (maybe(ADJECTIVES, ":a"), 0),
        (f"{choose.choice(PEOPLE)}:n {choose.choice(ACTS)}:v the:d", 1),
        (maybe(QUALITIES, ":a"), int(choose.random() < 0.3)),
        (f"{choose.choice(THINGS)}:n", 1),
        (maybe(ENDINGS), int(choose.random() < 0.2)),
        (".:.", 1),
    ]
    items = [(*item.split(":"), keep) for part, keep in parts for item in part.split()]
    return [(token, CATEGORIES.get(short, short), keep) for token, short, keep in items]


def text(tokens: list[tuple[str, str, int]]) -> str:
    return " ".join(token for token, _, _ in tokens).replace(" ,", ",").replace(" .", ".")


def gaze_table(sentences: list[str], seed: int) -> pd.DataFrame:
    """Four simulated readers; a text is two sentences."""
    readers = []
    for reader in range(4):
        words = simulate(" ".join(sentences), readers=1, seed=seed + reader).fillna(0)
        table = pd.DataFrame({"text": words["sentence"] // 2 + 1})
        table.insert(0, "reader", f"simulated_{reader + 1}")
        table["position"] = table.groupby("text").cumcount() + 1
        table["word"] = words["word"]
        table[["first_pass", "total"]] = words[["gd", "tt"]].round().astype(int)
        readers.append(table)
    return pd.concat(readers)


def write_sentiment(choose: random.Random) -> None:
    """Judgements of things, and two simulated readers' fixations, in Mishra et al.'s layout."""
    labels = [1, -1] * 20
    parts = [map(choose.choice, (PEOPLE, THINGS, VERDICTS[label])) for label in labels]
    texts = ["The {} found the {} {}.".format(*words) for words in parts]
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

    def sentences(count: int) -> list[list[tuple[str, str, int]]]:
        return [sentence(choose) for _ in range(count)]

    (FOLDER / "news.txt").write_text("\n\n".join(map(text, sentences(200))) + "\n")
    for name, count, seed in (("gaze", 60, 0), ("gaze_unseen", 16, 4)):
        table = gaze_table([text(tokens) for tokens in sentences(count)], seed)
        table.to_csv(FOLDER / f"simulated_{name}.csv", index=False)
    rows = [
        {"tokens": " ".join(t for t, _, _ in row), "keep": " ".join(str(k) for _, _, k in row)}
        for row in sentences(250)
    ]
    pd.DataFrame(rows).to_csv(FOLDER / "compression.tsv", sep="\t", index=False)
    lines = [" ".join(f"{token}|X|{tag}" for token, tag, _ in row) for row in sentences(80)]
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
