"""Write the sample in data/own/: `python pipelines/demo/write_sample.py`.

Its phrases are model-written and are combined at random. Its gaze is simulated by E-Z Reader.

The labels are made so that better models score clearly higher. Most labels follow from the words,
so any trained model beats the trivial one. Some follow a cue that the small models can hardly see,
so a rule that points to the cue gains. The rest are drawn by chance, so no model is always right.
"""

import random
from pathlib import Path

import pandas as pd

from gazenlp import scan_paths, trials

FOLDER = Path(__file__).parent / "data" / "own"

# The phrases of the news give each word as word:category, with these short names of the supertags.
# A supertag is a word's category in combinatory categorial grammar. A punctuation mark is its own
# category, as in ",:,".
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

# The sales to compress
DEALS = "bought sold insured restored".split()
PLACES = [
    "at an auction",
    "near the harbour",
    "during the festival",
    "at a fair",
    "after the storm",
]
HIGH_PRICE = 50_000

# The questions to reword. Each pattern has its usual paraphrase, and then a rarer one.
GOALS = """learn Spanish, repair a bicycle, grow tomatoes, save money, read faster, bake bread,
    find a job, sleep better, write a novel, train a puppy, play the piano, run a marathon,
    buy a telescope, paint a wall, remember names, travel cheaply""".split(",")
SETTINGS = ["", " at home", " in winter", " without a teacher", " this year", " as a student"]
PARAPHRASES = {
    "How can I {}?": ("What is the best way to {}?", "How should I {}?"),
    "What should I do to {}?": ("How do I {}?", "What does it take to {}?"),
    "Is it hard to {}?": ("How difficult is it to {}?", "Is it a struggle to {}?"),
    "Why do people want to {}?": ("What makes people want to {}?", "Why would anyone {}?"),
}

# The reviews' words of praise and of blame, by their label
VERDICTS = {
    1: "lovely excellent wonderful great charming splendid".split(),
    -1: "awful dull broken terrible ugly useless".split(),
}

# Probabilities
P_OPTIONAL_PHRASE = 0.6
P_FOLLOWS_CUE = 0.9
P_KEEPS_ADJECTIVE = 0.35
P_USUAL_PARAPHRASE = 0.7
P_ONE_WORD_REVIEW = 0.2

Tagged = list[tuple[str, str]]  # each token with its supertag


def optional(generator: random.Random, phrases: list[str], suffix: str = "") -> str:
    """Return either one of the phrases, followed by `suffix`, or an empty string."""
    if generator.random() < P_OPTIONAL_PHRASE:
        return generator.choice(phrases) + suffix
    return ""


def news_sentence(generator: random.Random) -> Tagged:
    """Return a sentence in which someone does something to a thing."""
    opening = optional(generator, OPENINGS, " ,:,")
    phrases = [
        opening,
        "the:d" if opening else "The:d",
        optional(generator, ADJECTIVES, ":a"),
        f"{generator.choice(PEOPLE)}:n {generator.choice(ACTS)}:v the:d",
        optional(generator, QUALITIES, ":a"),
        f"{generator.choice(THINGS)}:n",
        optional(generator, ENDINGS),
        ".:.",
    ]
    tagged = []
    for word in " ".join(phrases).split():
        token, short_name = word.split(":")
        tagged.append((token, CATEGORIES.get(short_name, short_name)))
    return tagged


def news_text(generator: random.Random) -> str:
    """Return a sentence of the news as it would be printed."""
    tokens = [token for token, _ in news_sentence(generator)]
    return " ".join(tokens).replace(" ,", ",").replace(" .", ".")


def sale(generator: random.Random) -> dict[str, str]:
    """Return a row of the compression corpus: a sentence about a sale, and the tokens to keep.

    Who dealt in what is always kept, and the place never. The price is mostly kept if it is high.
    That is the hidden cue, since a number's word vector does not tell how large it is.
    """
    price = generator.randrange(10_000, 90_000)
    is_high = price >= HIGH_PRICE
    follows_cue = generator.random() < P_FOLLOWS_CUE
    keeps_price = is_high if follows_cue else not is_high
    phrases = [
        ("The", True),
        (optional(generator, ADJECTIVES), generator.random() < P_KEEPS_ADJECTIVE),
        (f"{generator.choice(PEOPLE)} {generator.choice(DEALS)} the", True),
        (optional(generator, QUALITIES), generator.random() < P_KEEPS_ADJECTIVE),
        (generator.choice(THINGS), True),
        (generator.choice(PLACES), False),
        (f"for {price} pounds", keeps_price),
        (".", True),
    ]
    tokens = []
    labels = []
    for phrase, is_kept in phrases:
        for token in phrase.split():
            tokens.append(token)
            labels.append("1" if is_kept else "0")
    return {"tokens": " ".join(tokens), "keep": " ".join(labels)}


def review(generator: random.Random, label: int) -> str:
    """Return a review with two verdicts, of which the last mostly agrees with the label.

    A few reviews are instead one word of praise, which is sarcastic if the label is negative.
    """
    if generator.random() < P_ONE_WORD_REVIEW:
        return generator.choice(VERDICTS[1]).capitalize() + "!"
    last = label if generator.random() < P_FOLLOWS_CUE else -label
    first = last if generator.random() < 0.5 else -last
    person = generator.choice(PEOPLE)
    thing, other_thing = generator.sample(THINGS, 2)
    opening = f"The {person} found the {thing} {generator.choice(VERDICTS[first])}"
    link = "and" if first == last else "but"
    return f"{opening}, {link} the {other_thing} was {generator.choice(VERDICTS[last])}."


def write_news(generator: random.Random) -> None:
    """Write the text that E-Z Reader reads to pre-train the saliency model."""
    sentences = [news_text(generator) for _ in range(200)]
    (FOLDER / "news.txt").write_text("\n\n".join(sentences) + "\n")


def write_gaze(generator: random.Random, name: str, sentence_count: int, first_seed: int) -> None:
    """Write four simulated readers' times on each word. A text is two sentences."""
    sentences = [news_text(generator) for _ in range(sentence_count)]
    tables = []
    for reader in range(4):
        words = trials(" ".join(sentences), readers=1, seed=first_seed + reader)
        table = pd.DataFrame({"text": words["sentence"] // 2 + 1})
        table.insert(0, "reader", f"simulated_{reader + 1}")
        table["position"] = table.groupby("text").cumcount() + 1
        table["word"] = words["word"]
        table[["first_pass", "total"]] = words[["first_pass", "tt"]].round().astype(int)
        tables.append(table)
    pd.concat(tables).to_csv(FOLDER / name, index=False)


def write_compressions(generator: random.Random) -> None:
    """Write the sales, each with its tokens' labels."""
    sales = pd.DataFrame([sale(generator) for _ in range(300)])
    sales.to_csv(FOLDER / "compression.tsv", sep="\t", index=False)


def write_supertags(generator: random.Random) -> None:
    """Write tagged sentences, a line each, with every token as token|X|supertag.

    The X stands in for the part of speech.
    """
    lines = []
    for _ in range(80):
        lines.append(" ".join(f"{token}|X|{tag}" for token, tag in news_sentence(generator)))
    (FOLDER / "supertags.txt").write_text("\n".join(lines) + "\n")


def write_paraphrases(generator: random.Random) -> None:
    """Write each pattern of question about each topic, with one of its two paraphrases."""
    topics = [goal.strip() + setting for goal in GOALS for setting in SETTINGS]
    questions = [(pattern, topic) for topic in topics for pattern in PARAPHRASES]
    generator.shuffle(questions)
    pairs = []
    for pattern, topic in questions:
        usual, rarer = PARAPHRASES[pattern]
        paraphrase = usual if generator.random() < P_USUAL_PARAPHRASE else rarer
        pairs.append({"source": pattern.format(topic), "target": paraphrase.format(topic)})
    pd.DataFrame(pairs).to_csv(FOLDER / "paraphrase.csv", index=False)


def write_sentiment(generator: random.Random) -> None:
    """Write the reviews, and two simulated readers' fixations, in Mishra et al.'s layout."""
    labels = [1, -1] * 60
    texts = [review(generator, label) for label in labels]
    table = pd.DataFrame({"Text": texts, "Default_Polarity": labels})
    table.to_csv(FOLDER / "sentiment.csv", index_label="Text_ID")

    fixations = scan_paths(" ".join(texts), readers=2)
    columns = {
        "Participant_ID": "simulated_" + (fixations["reader"] + 1).astype(str),
        "Text_ID": fixations["sentence"],
        "Word_ID": fixations["position"] + 1,
        "Word": fixations["word"],
        "Fixation_Duration": fixations["duration"].round().astype(int),
    }
    pd.DataFrame(columns).to_csv(FOLDER / "sentiment_simulated_fixations.csv", index=False)


def main() -> None:
    generator = random.Random(0)
    write_news(generator)
    write_gaze(generator, "simulated_gaze.csv", sentence_count=60, first_seed=0)
    write_gaze(generator, "simulated_gaze_unseen.csv", sentence_count=16, first_seed=4)
    write_compressions(generator)
    write_supertags(generator)
    write_paraphrases(generator)
    write_sentiment(random.Random(1))


if __name__ == "__main__":
    main()
