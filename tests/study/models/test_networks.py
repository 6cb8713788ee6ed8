import math

import pytest
import torch
from toys import vectors

from gazenlp.models.attention import ConcatAttention, GeneralAttention
from gazenlp.models.compressor import Compressor
from gazenlp.models.layers import BiLSTM, Dropout, Words
from gazenlp.models.paraphraser import END, UNKNOWN, PaperParaphraser, Paraphraser
from gazenlp.models.tagger import MultitaskTagger
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.rewrite.beam_search import beam_search
from gazenlp.weights.migrations import ReadingTimeNetwork

VOCABULARY = torch.from_numpy(vectors("abcdef")["abcdef"])


def batch(lengths):
    """The same sentence for the same length, with loud noise as padding."""
    padded = 100 * torch.randn(len(lengths), max(lengths), 16)
    for row, length in zip(padded, lengths, strict=True):
        row[:length] = torch.randn(length, 16, generator=torch.Generator().manual_seed(length))
    return Words(
        padded, torch.arange(max(lengths)) < torch.tensor(lengths)[:, None], torch.tensor(lengths)
    )


def paper_paraphraser():
    return PaperParaphraser(16, 8, len(VOCABULARY), dropout=0.1, guide=Guide(tsm(), False))


def tsm():
    return TextSaliencyModel(16, 16, layers=2, heads=4, dropout=0.5)


def paraphraser():
    return Paraphraser(16, 12, vocabulary=6, tuned_words=3, dropout=0.1, guide=Guide(tsm(), False))


def softmax(*scores):
    return [math.exp(score) / sum(map(math.exp, scores)) for score in scores]


def test_a_padded_batch_has_the_outputs_and_gradients_of_its_sentences_alone():
    layer, words = BiLSTM(16, 4), batch([3, 6, 1])
    together = layer(words.vectors, words.lengths)
    pairs = zip(words.vectors, words.lengths, strict=True)
    alone = torch.cat([layer.lstm(row[:length])[0] for row, length in pairs])
    torch.testing.assert_close(together[words.mask], alone)
    assert not together[~words.mask].any()
    gradients = (
        torch.autograd.grad(states.sin().sum(), list(layer.parameters()))
        for states in (together, alone)
    )
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("p", [0.0, 0.1, 0.7])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(p):
    torch.manual_seed(0)
    layer, ones = Dropout(p), torch.ones(100_001, 5)
    output = layer(ones)
    dropped = (output == 0).float()
    assert dropped.mean(dim=0).tolist() == pytest.approx([p] * 5, abs=0.01)
    assert (dropped[:, 0] * dropped[:, 1]).mean() == pytest.approx(p * p, abs=0.01)
    assert output.mean() == pytest.approx(1, abs=0.01)
    assert layer.eval()(ones).equal(ones)


def test_equation_3_by_hand():
    attention = ConcatAttention(width=1, hidden=2)
    # W = [[1, 2], [0, -1]] and v = [1, 0.5]; the query is 0.5, and the keys are 1 and -1.
    attention.w_query.weight.data = torch.tensor([[1.0], [0.0]])
    attention.w_key.weight.data = torch.tensor([[2.0], [-1.0]])
    attention.v.weight.data = torch.tensor([[1.0, 0.5]])
    keys, u = torch.tensor([[[1.0], [-1.0], [9.0]]]), torch.tensor([[0.75, 0.25, 0.0]])
    weights = attention(torch.tensor([[[0.5]]]), keys, u, torch.tensor([[True, True, False]]))
    first = 0.75 * (math.tanh(2.5) + 0.5 * math.tanh(-1))
    second = 0.25 * (math.tanh(-1.5) + 0.5 * math.tanh(1))
    assert weights[0, 0].tolist() == pytest.approx([*softmax(first, second), 0])


def test_equation_2_by_hand():
    attention = GeneralAttention(width=2)
    attention.w.weight.data = torch.tensor([[1.0, 2.0], [0.0, 1.0]])  # the query becomes (3, 1)
    keys, u = torch.tensor([[[1.0, 0.0], [1.0, -2.0]]]), torch.tensor([[0.2, 0.8]])
    weights = attention(torch.ones(1, 1, 2), keys, u, torch.tensor([[True, True]]))
    assert weights[0, 0].tolist() == pytest.approx(softmax(0.2 * 3, 0.8 * 1))


def test_chunked_queries_give_the_same_weights_and_gradients():
    words, attention = batch([9, 4]), ConcatAttention(16, 8)
    results = []
    for attention.chunk_elements in (10**9, 300):
        weights = attention(words.vectors, words.vectors, words.mask / 9, words.mask)
        results.append(
            (weights, *torch.autograd.grad(weights.square().sum(), attention.parameters()))
        )
    torch.testing.assert_close(*results)


def test_a_sentence_of_1019_tokens_keeps_no_tensor_of_all_pairs_by_hidden():
    words, kept = batch([1019]), []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda x: kept.append(x.numel()) or x, lambda x: x
    ):
        ConcatAttention(16, 128)(words.vectors, words.vectors, words.mask / 1019, words.mask)
    assert 1019**2 <= sum(kept) < 5 * 1019**2


def test_saliency_is_a_distribution_over_the_words():
    words = batch([7, 1, 3])
    u = tsm()(words)
    torch.testing.assert_close(u.sum(dim=1), torch.ones(3))
    assert ((u > 0) == words.mask).all()


def test_mean_one_scales_saliency_by_the_length():
    words = batch([7, 3])
    torch.testing.assert_close(Guide(tsm(), mean_one=True)(words).sum(1), torch.tensor([7.0, 3.0]))


@pytest.mark.parametrize(
    ("build", "apply"),
    [
        (tsm, lambda model, words: model(words)),
        (lambda: Compressor(16, 8, 3, 8, 0.1, Guide(tsm(), False)), lambda m, w: m(w)[0]),
        (lambda: MultitaskTagger(16, 8, 3, 0.1, {"keep": (3, 2)}), lambda m, w: m(w, "keep")),
        (lambda: ReadingTimeNetwork(16, 8, 0.1), lambda model, words: model(words)),
        (paraphraser, lambda m, w: m(w, torch.ones(len(w.mask), 3, 16), VOCABULARY)),
        (paper_paraphraser, lambda m, w: m(w, torch.ones(len(w.mask), 3, 16), VOCABULARY)),
    ],
    ids=["tsm", "compressor", "tagger", "reading time", "paraphraser", "paper's paraphraser"],
)
@pytest.mark.parametrize("company", [[4, 9], [4, 2, 11], [4, 4], [4, 3]])
def test_scores_do_not_depend_on_the_batch_or_its_padding(build, apply, company):
    model = build().eval()
    with torch.no_grad():
        alone, together = apply(model, batch([4]))[0], apply(model, batch(company))[0]
    torch.testing.assert_close(together[:4], alone, atol=1e-5, rtol=1e-4)


def test_the_papers_paraphraser_attends_before_its_step_and_weights_the_word_vectors():
    model, words = paper_paraphraser().eval(), batch([4])
    source, first_state = model.encode(words)
    previous = torch.randn(1, 2, 16)
    states, _, attention = model.decode(previous, first_state, source)

    state = first_state[0, 0]
    for step in range(2):
        scores = source.saliency[0] * (source.states[0] @ model.attention.w(state))  # equation 2
        torch.testing.assert_close(attention[0, step], scores.softmax(0))
        context = scores.softmax(0) @ words.vectors[0]
        state = model.decoder(torch.cat([previous[0, step], context]), state)
        torch.testing.assert_close(states[0, step], state)
    assert type(model.output) is torch.nn.Linear


def decode(model, lengths, beam, copyable=False):
    words = batch(lengths)
    with torch.no_grad():
        decoded = beam_search(model, words, words.mask & copyable, VOCABULARY, beam)
    ids = decoded.ids[0].tolist()
    return ids[: ids.index(END)], decoded.copied[0].tolist()


def mean_log_probability(model, ids):
    logits = model(batch([3]), VOCABULARY[ids][None], VOCABULARY)[0]
    return logits.log_softmax(-1)[range(len(ids) + 1), [*ids, END]].mean().item()


@pytest.fixture
def talker():
    torch.manual_seed(3)
    model = paraphraser().eval()
    model.output.bias.data.zero_()
    return model


@pytest.mark.parametrize("beam", [1, 3, 10])
def test_decoding_does_not_depend_on_the_batch(talker, beam):
    assert decode(talker, [3], beam, True)[0] == decode(talker, [3, 8, 1], beam, True)[0] != []


def test_a_beam_of_one_is_greedy(talker):
    ids, _ = decode(talker, [3], beam=1)
    logits = talker(batch([3]), VOCABULARY[ids][None], VOCABULARY)[0, :-1]
    assert (logits[:, UNKNOWN + 1 :].argmax(-1) + UNKNOWN + 1).tolist() == ids


def test_a_wider_beam_finds_likelier_outputs():
    gains = []
    for seed in range(10):
        torch.manual_seed(seed)
        model = paraphraser().eval()
        model.output.bias.data.zero_()  # else every output is the commonest word
        greedy, wide = (mean_log_probability(model, decode(model, [3], b)[0]) for b in (1, 8))
        gains.append(wide - greedy)
    assert min(gains) > -1e-5 and max(gains) > 0.01


def test_each_unknown_word_is_copied_once_at_most(talker):
    talker.output.bias.data[UNKNOWN] = 100
    ids, copied = decode(talker, [3], beam=1, copyable=True)
    assert ids[:3] == [UNKNOWN] * 3 and UNKNOWN not in ids[3:]
    assert sorted(copied[:3]) == [0, 1, 2]
