"""The paper's form of the paraphraser, step by step."""

import torch
from toys import DIMENSIONS, padded_words, untrained_paper_paraphraser


def test_the_papers_paraphraser_attends_before_its_step_and_weights_the_word_vectors():
    model = untrained_paper_paraphraser().eval()
    words = padded_words([4])
    source, first_state = model.encode(words)
    previous_words = torch.randn(1, 2, DIMENSIONS)

    states, _, attention = model.decode(previous_words, first_state, source)

    state = first_state[0, 0]
    for step in range(2):
        scores = source.saliency[0] * (source.states[0] @ model.attention.w(state))  # equation 2
        weights = scores.softmax(0)
        torch.testing.assert_close(attention[0, step], weights)
        context = weights @ words.vectors[0]
        state = model.decoder(torch.cat([previous_words[0, step], context]), state)
        torch.testing.assert_close(states[0, step], state)
    assert type(model.output) is torch.nn.Linear
