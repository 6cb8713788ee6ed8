from gazenlp.text.surprisal import word_probabilities  # noqa: F401
