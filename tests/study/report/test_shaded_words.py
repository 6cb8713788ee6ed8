"""The figure of a shaded sentence, which notebooks also draw for the reader's own sentence."""

import matplotlib.pyplot as plt

from lib.report import plots


def test_a_long_sentence_is_wrapped_and_shows_every_word_in_reading_order():
    words = [f"word{number}" for number in range(60)]
    figure = plots.shaded_words(words, {"saliency": range(60)})
    plt.close(figure)

    texts = [text for text in figure.axes[0].texts if text.get_text() != "saliency"]
    places = []
    for text in texts:
        x, y = text.get_position()
        places.append((y, x))  # the y axis points down
    assert [text.get_text() for text in texts] == words
    assert places == sorted(set(places))
    assert figure.get_figwidth() < 10  # inches; on one line it would take over 30
