"""The BiLSTM that ignores padding, and the faster dropout."""

import pytest
import torch
from toys import DIMENSIONS, padded_words

from gazenlp.models.layers import BiLSTM, Dropout


def test_a_padded_batch_has_the_outputs_and_gradients_of_its_sentences_alone():
    layer = BiLSTM(DIMENSIONS, hidden=4)
    words = padded_words([3, 6, 1])

    def gradients(states):
        return torch.autograd.grad(states.sin().sum(), list(layer.parameters()))

    batch_states = layer(words.vectors, words.lengths)
    states_by_sentence = []
    for sentence, length in zip(words.vectors, words.lengths, strict=True):
        states, _ = layer.lstm(sentence[:length])
        states_by_sentence.append(states)
    separate_states = torch.cat(states_by_sentence)

    torch.testing.assert_close(batch_states[words.mask], separate_states)
    assert not batch_states[~words.mask].any()
    torch.testing.assert_close(gradients(batch_states), gradients(separate_states))


@pytest.mark.parametrize("p", [0.0, 0.1, 0.7])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(p):
    torch.manual_seed(0)
    layer = Dropout(p)
    ones = torch.ones(100_001, 5)

    output = layer(ones)

    dropped = (output == 0).float()
    assert dropped.mean(dim=0).tolist() == pytest.approx([p] * 5, abs=0.01)
    both_neighbours_dropped = dropped[:, 0] * dropped[:, 1]
    assert both_neighbours_dropped.mean() == pytest.approx(p * p, abs=0.01)
    assert output.mean() == pytest.approx(1, abs=0.01)
    assert layer.eval()(ones).equal(ones)
