"""What the learned reader's network sees at each fixation, and which moves it can choose."""

import numpy as np

from gazenlp.reading.passage import Passage
from gazenlp.text.features import positions

WINDOW = np.arange(-2, 4)  # the words that the network sees, counted from the fixated one
SHORT_MOVES = np.arange(-7, 8)  # in words; 0 is a refixation
# The other moves go to the first word, to the furthest word so far, to the one after it, or stop.
MOVE_COUNT = len(SHORT_MOVES) + 4
STOP = -1000  # the target of the move that ends a trial
BEFORE_SENTENCE = -1  # the eye's position until its first fixation
MOST_COUNTED_FIXATIONS = 3  # on one word


def word_features(passage: Passage) -> np.ndarray:
    """Return a row for each word: 1, its length, its frequency, and whether it ends in punctuation.

    The 1 tells a word from the margin around a sentence. The rest is scaled to lie near 0.
    """
    length = np.log(passage.length.clip(max=20) / 4) * 2  # 0 for four letters
    frequency = np.log10(passage.frequency.clip(min=1)) / 1.5 - 2  # 0 for 1,000 per million
    ends_in_punctuation = [not word[-1:].isalnum() for word in passage.words]
    return np.column_stack([np.ones_like(length), length, frequency, ends_in_punctuation])


class Eyes:
    """The state of many trials at once. In each, one reader's eye moves over one sentence.

    The methods take `trials`, the numbers of the trials that have not ended yet.
    """

    def __init__(
        self, features: np.ndarray, bounds: np.ndarray, sentences: np.ndarray, traits: np.ndarray
    ) -> None:
        """Put each trial's eye just before its sentence.

        Args:
            features: The passage's `word_features`.
            bounds: The passage's sentence bounds.
            sentences: The number of each trial's sentence.
            traits: A row for each trial, with how much its reader skips, refixates and goes back,
                and how long that reader's fixations are.
        """
        self.traits = traits
        self.word_counts = np.diff(bounds)[sentences]
        self.position = np.full(len(sentences), BEFORE_SENTENCE)
        self.furthest = np.full(len(sentences), BEFORE_SENTENCE)
        self.last_move = np.zeros(len(sentences))
        self.move_before_last = np.zeros(len(sentences))

        # The page has a copy of each trial's words, with margins of zeros so that a window never
        # reaches another trial's. Column 0 counts a word's fixations; the rest are its features.
        margin = len(WINDOW)
        page_ends = (margin + self.word_counts).cumsum()
        self.page_starts = page_ends - self.word_counts
        self.page = np.zeros((page_ends[-1] + margin, 1 + features.shape[1]), np.float32)
        word_positions = positions(self.word_counts)
        page_rows = self.page_starts.repeat(self.word_counts) + word_positions
        passage_rows = bounds[sentences].repeat(self.word_counts) + word_positions
        self.page[page_rows, 1:] = features[passage_rows]

    def inputs(self, trials: np.ndarray) -> np.ndarray:
        """Return the network's inputs: the words nearby, the path so far, and the traits."""
        position = self.position[trials]
        furthest = self.furthest[trials]
        last_word = self.word_counts[trials] - 1

        window_rows = (self.page_starts[trials] + position)[:, None] + WINDOW
        nearby_words = self.page.take(window_rows, axis=0).reshape(len(trials), -1)
        # Beyond four words from its edges, a long sentence is read as a short one is.
        to_edges = np.clip([position, last_word - position, last_word - furthest], -1, 4)
        history = [furthest - position, self.last_move[trials], self.move_before_last[trials]]
        distances = np.vstack([to_edges, np.clip(history, -10, 10)], dtype=np.float32)
        scaled_distances = np.arcsinh(distances).T  # like a logarithm, but it keeps the sign
        return np.hstack([nearby_words, scaled_distances, self.traits[trials]], dtype=np.float32)

    def targets(self, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the word that each move leads to, and whether that move is possible.

        Both arrays have a row for each trial and MOVE_COUNT columns.
        """
        position = self.position[trials, None]
        furthest = self.furthest[trials, None]
        word_counts = self.word_counts[trials, None]
        first_word = np.zeros_like(position)
        stop = np.full_like(position, STOP)
        targets = np.hstack([position + SHORT_MOVES, first_word, furthest, furthest + 1, stop])

        is_possible = (targets >= 0) & (targets < word_counts)
        has_started = position != BEFORE_SENTENCE
        # The last move is STOP. It is possible once a short move could have left the sentence.
        has_neared_end = furthest + SHORT_MOVES.max() >= word_counts
        is_possible[:, -1:] = has_started & has_neared_end
        return targets, is_possible

    def move(self, trials: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Move each trial's eye to its target, and return the trials that have not stopped."""
        goes_on = targets != STOP
        trials = trials[goes_on]
        targets = targets[goes_on]
        self.move_before_last[trials] = self.last_move[trials]
        self.last_move[trials] = targets - self.position[trials]
        self.position[trials] = targets
        self.furthest[trials] = np.maximum(self.furthest[trials], targets)
        page_rows = self.page_starts[trials] + targets
        self.page[page_rows, 0] = np.minimum(self.page[page_rows, 0] + 1, MOST_COUNTED_FIXATIONS)
        return trials
