"""Made-up corpora small enough to learn in a second, and tiny models and jobs to train on them."""

import zlib
from functools import partial

import numpy as np
import torch

from gazenlp.corpora.settings import SPLITS
from gazenlp.models.layers import Words
from gazenlp.models.paraphraser import PaperParaphraser, Paraphraser
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.predict.rules import noisy_oracle
from gazenlp.text.vectors import Vectors
from lib.data.datasets import write_dataset
from lib.extensions import backbones, dose, few_shot
from lib.extensions.reading_time import ReadingTimeSize, train_reading_time
from lib.tasks import multitask
from lib.tasks.compression import CompressorSize, train_compressor
from lib.tasks.guidance import CONDITIONS, Condition, Guidance
from lib.tasks.paraphrase import ParaphraserSize, train_paraphraser
from lib.tasks.saliency import TsmSize, train_tsm
from lib.training.jobs import Job
from lib.training.loop import Workspace
from lib.training.settings import Training

CPU = torch.device("cpu")
WORDS = "a to the cat dog bird horse rabbit giraffe elephant".split()
DIMENSIONS = 16  # of a word vector
TSM = TsmSize(hidden=16, layers=1, heads=2, dropout=0.1)
COMPRESSOR = CompressorSize(hidden=12, layers=2, attention=8, dropout=0.1)
PARAPHRASER = ParaphraserSize(hidden=48, vocabulary=20, tuned_words=20, dropout=0.0)


# Corpora


def _generator_for(name):
    """Return a random generator that depends on nothing but this name."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def vectors(words):
    """Return a random vector for each word, which is the same in every call."""
    rows = [_generator_for(word).normal(size=DIMENSIONS) for word in words]
    return Vectors(list(words), np.array(rows, np.float32), {"format": "toy"})


def toy_row(tokens):
    """Long words are read for longer and kept; the paraphrase turns cats into dogs."""
    ms = [40 * len(token) for token in tokens]
    target = ["dog" if token == "cat" else token for token in tokens]
    return {
        "tokens": tokens,
        "words": tokens,
        "ms": ms,
        "token_ms": ms,
        "tags": ["NOUN" if len(token) > 3 else f"X{len(token)}" for token in tokens],
        "keep": [int(len(token) > 3) for token in tokens],
        "target": target,
        "source_text": " ".join(tokens),
        "target_text": " ".join(target),
        "supertags": ["N" if len(token) > 2 else "P" for token in tokens],
        "first_pass": {"ann": ms, "bob": [time + 20 for time in ms]},
        "total": {"ann": ms, "bob": [2 * time + 20 for time in ms]},
    }


def write_rows(folder, rows):
    """Write pairs of a split and a row as a dataset with toy vectors, and return it."""
    return write_dataset(folder, rows, {"wide": vectors}, {})


def toy_dataset(folder, train=200, seed=0):
    """Write a corpus for every task, of sentences with two to five different words."""
    random = np.random.default_rng(seed)
    rows = []
    for split, count in {"train": train, "validation": 30, "test": 30}.items():
        for _ in range(count):
            length = random.integers(2, 6)
            tokens = random.choice(WORDS, length, replace=False).tolist()
            rows.append((split, toy_row(tokens)))
    return write_dataset(folder, rows, {"wide": vectors, "narrow": vectors}, {})


# Untrained networks and their input


def padded_words(lengths):
    """Return a batch of random sentences. Those of one length are equal, and padding is noise."""
    word_vectors = 100 * torch.randn(len(lengths), max(lengths), DIMENSIONS)
    for sentence, length in zip(word_vectors, lengths, strict=True):
        generator = torch.Generator().manual_seed(length)
        sentence[:length] = torch.randn(length, DIMENSIONS, generator=generator)
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    return Words(word_vectors, mask, torch.tensor(lengths))


def vocabulary_vectors():
    """Return the vectors of the six words that the untrained paraphrasers can write."""
    words = list("abcdef")
    return torch.from_numpy(vectors(words)[words])


def untrained_tsm():
    return TextSaliencyModel(DIMENSIONS, hidden=16, layers=2, heads=4, dropout=0.5)


def untrained_guide():
    return Guide(untrained_tsm(), mean_one=False)


def untrained_paraphraser():
    guide = untrained_guide()
    return Paraphraser(DIMENSIONS, hidden=12, vocabulary=6, tuned_words=3, dropout=0.1, guide=guide)


def untrained_paper_paraphraser():
    guide = untrained_guide()
    return PaperParaphraser(DIMENSIONS, hidden=8, vocabulary=6, dropout=0.1, guide=guide)


def copied_weights(model):
    """Return a copy of a model's weights, which further training does not change."""
    return {name: weight.clone() for name, weight in model.state_dict().items()}


# Pretrained backbones


def toy_backbone(folder, task):
    """Save a tiny model with random weights and its tokenizer in a folder, and return the folder.

    It is a BERT for the task "compression", a GPT-2 for "surprisal", and a T5 for "paraphrase".
    """
    tokenizer = _toy_tokenizer()
    tokenizer.save_pretrained(folder)
    model = _toy_transformer(task, len(tokenizer))
    # We draw the matrices ourselves, so that they do not depend on the release of transformers.
    for name, weight in model.named_parameters():
        if weight.dim() > 1:
            values = _generator_for(name).normal(0, _standard_deviation(name, task), weight.shape)
            weight.data[:] = torch.from_numpy(values)
    model.save_pretrained(folder)
    return folder


def _toy_tokenizer():
    """Return a tokenizer that splits "giraffe" in two, and keeps the other WORDS whole."""
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    whole_words = [word for word in WORDS if word != "giraffe"]
    pieces = ["<pad>", "</s>", "[UNK]", "gir", "##affe", *whole_words]
    number_of_piece = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(number_of_piece, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", 1)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>", unk_token="[UNK]"
    )


def _toy_transformer(task, piece_count):
    import transformers

    if task == "compression":
        config = transformers.BertConfig(
            vocab_size=16,
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=16,
        )
        return transformers.BertModel(config)
    if task == "surprisal":
        config = transformers.GPT2Config(
            vocab_size=16, n_embd=16, n_layer=1, n_head=2, bos_token_id=1, eos_token_id=1
        )
        return transformers.GPT2LMHeadModel(config)
    config = transformers.T5Config(
        vocab_size=piece_count,
        decoder_start_token_id=0,
        d_model=32,
        d_kv=8,
        d_ff=16,
        num_layers=1,
        num_heads=4,
    )
    return transformers.T5ForConditionalGeneration(config)


def _standard_deviation(weight_name, task):
    """Make the embeddings larger than the other weights, so that words are easy to tell apart."""
    if weight_name == "shared.weight":  # T5's embeddings
        return 2
    if "word_embeddings" in weight_name:  # BERT's
        return 1
    return 0.1 if task == "compression" else 0.3


# Jobs. Where a function takes `**changes`, they are changes to the settings of `training`.


def training(**changes):
    """Return the settings of a short training."""
    defaults = {
        "epochs": 2,
        "patience": None,
        "batch_size": 16,
        "batch_tokens": 512,
        "learning_rate": 0.02,
        "schedule": "one_cycle",
        "clip": 1.0,
    }
    return Training(**defaults | changes)


def guidance(condition, **settings):
    """Return the `Guidance` of a condition, or of the condition with this name."""
    if isinstance(condition, str):
        condition = CONDITIONS[condition]
    defaults = {
        "tsm_size": TSM if condition.tsm else None,
        "tsm_learning_rate": 0.02 if condition.shares_learning_rate else 0.01,
    }
    return Guidance(condition=condition, **defaults | settings)


def tsm_job(data, seed=0, start=None, **changes):
    arguments = {
        "corpora": [(data, 1)],
        "start": start,
        "size": TSM,
        "relative_loss": True,
        "training": training(**changes),
        "seed": seed,
    }
    return Job(train_tsm, arguments)


def task_job(task, data, condition="random_init", start=None, seed=0, **changes):
    """Return a job of the task "compression" or "paraphrase"."""
    function, size = {
        "compression": (train_compressor, COMPRESSOR),
        "paraphrase": (train_paraphraser, PARAPHRASER),
    }[task]
    arguments = {
        "data": data,
        "size": size,
        "guidance": guidance(condition),
        "start": start,
        "training": training(**changes),
        "seed": seed,
    }
    labels = {"corpus": "toy", "condition": condition, "seed": seed}
    return Job(function, arguments, labels, task)


def paper_paraphraser_job(data, condition="random_init", **changes):
    job = task_job("paraphrase", data, condition, **changes)
    job.arguments["size"] = PARAPHRASER.model_copy(update={"form": "paper", "tuned_words": None})
    return job


def tagger_job(data, condition, **changes):
    arguments = {
        "data": data,
        "supertags": data,
        "gaze": [data],
        "condition": multitask.CONDITIONS[condition],
        "size": multitask.TaggerSize(hidden=12, layers=3, dropout=0.0),
        "training": training(**changes),
        "seed": 0,
    }
    return Job(multitask.train_tagger, arguments)


def reading_time_job(folder, **changes):
    """Write a corpus that records the measures `ms` and `p_fix`, and return a job on it."""

    def two_readers_with(values):
        return {"ms": values, "total": {"ann": values, "bob": values}}

    sentences = toy_dataset(folder / "plain", train=48)
    rows = []
    for split in SPLITS:
        for row in sentences[split]:
            p_fix = [ms / 400 for ms in row["ms"]]
            measures = {"ms": two_readers_with(row["ms"]), "p_fix": two_readers_with(p_fix)}
            rows.append((split, row | {"words": row["tokens"], "measures": measures}))
    arguments = {
        "corpora": [(write_rows(folder, rows), 1, 1)],
        "surprisal": [],
        "size": ReadingTimeSize(hidden=8, dropout=0.1),
        "training": training(**changes),
        "seeds": [0],
    }
    return Job(train_reading_time, arguments)


def adapter_job(task, data, backbone, condition="length", trunk=None, **changes):
    head = COMPRESSOR if task == "compression" else None
    arguments = {
        "corpora": [data],
        "size": backbones.AdapterSize(backbone=str(backbone), rank=8, head=head),
        "guidance": guidance(condition, mean_one=True),
        "phase": backbones.Phase(pairs={data.name: 150}, training=training(**changes)),
        "seed": 0,
        "trunk": trunk,
    }
    return Job(backbones.train_adapter, arguments)


def dose_job(data, variant, flipped, **changes):
    condition = Condition(rule=partial(noisy_oracle, flipped=flipped))
    arguments = task_job("compression", data, condition, **changes).arguments
    arguments["guidance"] = guidance(condition, **dose.VARIANTS[variant])
    return Job(dose.train_dosed, arguments)


def few_shot_job(data, encoder, condition, seed=0, **changes):
    budget = few_shot.Budget(
        encoder=str(encoder),
        pairs=32,
        head_learning_rate=0.02,
        training=training(learning_rate=1e-4, **changes),
    )
    arguments = {
        "data": data,
        "budget": budget,
        "guidance": guidance(few_shot.CONDITIONS[condition], mean_one=True),
        "start": None,
        "seed": seed,
    }
    return Job(few_shot.train_few_shot, arguments)


def run_job(job, folder, device="cpu", precision="float32"):
    """Run a job in a folder, without the store. Return its result and its checkpoint."""
    folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(folder, torch.device(device), precision)
    return job.function(workspace, **job.arguments), workspace.checkpoint


def hint_follower(folder):
    """Train a compressor on random labels, which it can learn only from the saliency `hinted`.

    Return its checkpoint and its corpus.
    """
    random = np.random.default_rng(0)
    rows = []
    for split, count in {"train": 200, "validation": 30, "test": 30}.items():
        for _ in range(count):
            tokens = random.permutation(WORDS[:2]).tolist()
            rows.append((split, {"tokens": tokens, "keep": random.integers(2, size=2).tolist()}))
    data = write_rows(folder / "data", rows)
    job = task_job("compression", data, "hinted", epochs=8)
    job.arguments["guidance"] = guidance("hinted", mean_one=True)
    _, checkpoint = run_job(job, folder)
    return checkpoint, data
