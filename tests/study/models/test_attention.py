"""Sood et al.'s equations, and the memory that they need."""

import math

import pytest
import torch
from toys import DIMENSIONS, padded_words

from gazenlp.models.attention import ConcatAttention, GeneralAttention, guided_softmax


def softmax(*scores):
    return [math.exp(score) / sum(map(math.exp, scores)) for score in scores]


def test_equation_2_by_hand():
    attention = GeneralAttention(width=2)
    attention.w.weight.data = torch.tensor([[1.0, 2.0], [0.0, 1.0]])
    query = torch.ones(1, 1, 2)  # W turns it into (3, 1)
    keys = torch.tensor([[[1.0, 0.0], [1.0, -2.0]]])
    saliency = torch.tensor([[0.2, 0.8]])

    weights = attention(query, keys, saliency, mask=torch.tensor([[True, True]]))

    assert weights[0, 0].tolist() == pytest.approx(softmax(0.2 * 3, 0.8 * 1))


def test_equation_3_by_hand():
    attention = ConcatAttention(width=1, hidden=2)
    # W = [[1, 2], [0, -1]] and v = [1, 0.5]
    attention.w_query.weight.data = torch.tensor([[1.0], [0.0]])
    attention.w_key.weight.data = torch.tensor([[2.0], [-1.0]])
    attention.v.weight.data = torch.tensor([[1.0, 0.5]])
    query = torch.tensor([[[0.5]]])
    keys = torch.tensor([[[1.0], [-1.0], [9.0]]])  # the last is padding
    saliency = torch.tensor([[0.75, 0.25, 0.0]])

    weights = attention(query, keys, saliency, mask=torch.tensor([[True, True, False]]))

    first_score = 0.75 * (math.tanh(2.5) + 0.5 * math.tanh(-1))
    second_score = 0.25 * (math.tanh(-1.5) + 0.5 * math.tanh(1))
    assert weights[0, 0].tolist() == pytest.approx([*softmax(first_score, second_score), 0])


def test_saliency_on_the_queries_scales_a_whole_row_of_scores():
    scores = torch.tensor([[[1.0, 3.0], [1.0, 3.0]]])
    saliency = torch.tensor([[[0.0], [1.0]]])
    mask = torch.ones(1, 2, dtype=torch.bool)

    ((ignored_query, whole_query),) = guided_softmax(scores, saliency, mask)

    torch.testing.assert_close(ignored_query, torch.tensor([0.5, 0.5]))
    torch.testing.assert_close(whole_query, scores[0, 1].softmax(0))


def test_chunked_queries_give_the_same_weights_and_gradients():
    words = padded_words([9, 4])
    attention = ConcatAttention(DIMENSIONS, hidden=8)

    def weights_and_gradients(chunk_elements):
        attention.chunk_elements = chunk_elements
        weights = attention(words.vectors, words.vectors, words.mask / 9, words.mask)
        gradients = torch.autograd.grad(weights.square().sum(), attention.parameters())
        return weights, *gradients

    torch.testing.assert_close(weights_and_gradients(10**9), weights_and_gradients(300))


def test_a_long_sentence_saves_few_numbers_per_pair_of_words_for_the_backward_pass():
    length = 1019
    words = padded_words([length])
    attention = ConcatAttention(DIMENSIONS, hidden=128)
    saved_sizes = []

    def note_size(tensor):
        saved_sizes.append(tensor.numel())
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note_size, lambda tensor: tensor):
        attention(words.vectors, words.vectors, words.mask / length, words.mask)

    assert 1 <= sum(saved_sizes) / length**2 < 5  # without chunks, it would be over 128
