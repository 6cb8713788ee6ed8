"""Made-up corpora small enough to learn in a second, and jobs that train on them."""

import zlib
from functools import partial

import numpy as np
import torch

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

WORDS = "a to the cat dog bird horse rabbit giraffe elephant".split()
TSM = TsmSize(hidden=16, layers=1, heads=2, dropout=0.1)
COMPRESSOR = CompressorSize(hidden=12, layers=2, attention=8, dropout=0.1)
PARAPHRASER = ParaphraserSize(hidden=48, vocabulary=20, tuned_words=20, dropout=0.0)


def vectors(words):
    rows = [np.random.default_rng(zlib.crc32(word.encode())).normal(size=16) for word in words]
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


def toy_dataset(folder, train=200, seed=0):
    random = np.random.default_rng(seed)
    rows = [
        (split, toy_row(random.choice(WORDS, random.integers(2, 6), replace=False).tolist()))
        for split, count in (("train", train), ("validation", 30), ("test", 30))
        for _ in range(count)
    ]
    return write_dataset(folder, rows, {"wide": vectors, "narrow": vectors}, {})


def training(**changes):
    usual = {"epochs": 2, "patience": None, "batch_size": 16, "batch_tokens": 512}
    usual |= {"learning_rate": 0.02, "schedule": "one_cycle", "clip": 1.0}
    return Training(**usual | changes)


def guidance(condition):
    condition = CONDITIONS[condition] if isinstance(condition, str) else condition
    rate = 0.02 if condition.shares_learning_rate else 0.01
    return Guidance(
        condition=condition, tsm_size=TSM if condition.tsm else None, tsm_learning_rate=rate
    )


def tsm_job(data, seed=0, start=None, **changes):
    arguments = {"corpora": [(data, 1)], "start": start, "size": TSM, "relative_loss": True}
    return Job(train_tsm, arguments | {"training": training(**changes), "seed": seed})


def task_job(task, data, condition="random_init", start=None, seed=0, **changes):
    function, size = {
        "compression": (train_compressor, COMPRESSOR),
        "paraphrase": (train_paraphraser, PARAPHRASER),
    }[task]
    arguments = {"data": data, "size": size, "guidance": guidance(condition), "start": start}
    arguments |= {"training": training(**changes), "seed": seed}
    return Job(function, arguments, {"corpus": "toy", "condition": condition, "seed": seed}, task)


def paper_paraphraser_job(data, condition="random_init", **changes):
    job = task_job("paraphrase", data, condition, **changes)
    job.arguments["size"] = PARAPHRASER.model_copy(update={"form": "paper", "tuned_words": None})
    return job


def hint_follower(folder):
    """Train a compressor on random labels, which only its hint knows. Return it and its data."""
    random = np.random.default_rng(0)
    rows = []
    for split, count in (("train", 200), ("validation", 30), ("test", 30)):
        for _ in range(count):
            tokens = random.permutation(WORDS[:2]).tolist()
            rows.append((split, {"tokens": tokens, "keep": random.integers(2, size=2).tolist()}))
    data = write_dataset(folder / "data", rows, {"wide": vectors}, {})
    job = task_job("compression", data, "hinted", epochs=8)
    job.arguments["guidance"] = job.arguments["guidance"].model_copy(update={"mean_one": True})
    _, checkpoint = do(job, folder)
    return checkpoint, data


def tagger_job(data, condition, **changes):
    arguments = {"data": data, "supertags": data, "gaze": [data]}
    arguments["condition"] = multitask.CONDITIONS[condition]
    arguments |= {"size": multitask.TaggerSize(hidden=12, layers=3, dropout=0.0), "seed": 0}
    return Job(multitask.train_tagger, arguments | {"training": training(**changes)})


def reading_time_job(folder, **changes):
    """Its corpus records `ms` and `p_fix`."""
    plain, rows = toy_dataset(folder / "plain", train=48), []
    for split in ("train", "validation", "test"):
        for row in plain[split]:
            measures = {"ms": row["ms"], "p_fix": [ms / 400 for ms in row["ms"]]}
            measures = {
                name: {"ms": v, "total": {"ann": v, "bob": v}} for name, v in measures.items()
            }
            rows.append((split, row | {"words": row["tokens"], "measures": measures}))
    corpora = [(write_dataset(folder, rows, {"wide": vectors}, {}), 1, 1)]
    arguments = {"corpora": corpora, "surprisal": [], "training": training(**changes), "seeds": [0]}
    return Job(train_reading_time, arguments | {"size": ReadingTimeSize(hidden=8, dropout=0.1)})


def toy_backbone(folder, task):
    """A tiny BERT, GPT-2 or T5 with random weights, in a folder. It splits "giraffe" in two."""
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    pieces = ["<pad>", "</s>", "[UNK]", "gir", "##affe", *(w for w in WORDS if w != "giraffe")]
    built = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    built.pre_tokenizer, built.decoder = pre_tokenizers.Whitespace(), decoders.WordPiece()
    built.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "[UNK]"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=built, **special).save_pretrained(folder)
    if task == "compression":
        sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        model = transformers.BertModel(
            transformers.BertConfig(vocab_size=16, hidden_size=16, **sizes)
        )
    elif task == "surprisal":
        sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 1, "eos_token_id": 1}
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=16, **sizes))
    else:
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 4}
        config = transformers.T5Config(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
        model = transformers.T5ForConditionalGeneration(config)
    for name, weight in model.named_parameters():
        if weight.dim() > 1:  # so that they do not depend on the release of transformers
            random = np.random.default_rng(zlib.crc32(name.encode()))
            spread = 1 if "word_embeddings" in name else 0.1 if task == "compression" else 0.3
            spread = 2 if name == "shared.weight" else spread
            weight.data[:] = torch.from_numpy(random.normal(0, spread, weight.shape))
    model.save_pretrained(folder)
    return folder


def adapter_job(task, data, backbone, condition="length", trunk=None, **changes):
    head = COMPRESSOR if task == "compression" else None
    arguments = {
        "size": backbones.AdapterSize(backbone=str(backbone), rank=8, head=head),
        "seed": 0,
    }
    arguments["phase"] = backbones.Phase(pairs={data.name: 150}, training=training(**changes))
    arguments["guidance"] = guidance(condition).model_copy(update={"mean_one": True})
    return Job(backbones.train_adapter, arguments | {"corpora": [data], "trunk": trunk})


def dose_job(data, variant, flipped, **changes):
    rule = Condition(rule=partial(noisy_oracle, flipped=flipped))
    arguments = task_job("compression", data, rule, **changes).arguments
    arguments["guidance"] = arguments["guidance"].model_copy(update=dose.VARIANTS[variant])
    return Job(dose.train_dosed, arguments)


def few_shot_job(data, encoder, condition, seed=0, **changes):
    rates = {"head_learning_rate": 0.02, "training": training(learning_rate=1e-4, **changes)}
    budget = few_shot.Budget(encoder=str(encoder), pairs=32, **rates)
    own = guidance(few_shot.CONDITIONS[condition]).model_copy(update={"mean_one": True})
    arguments = {"data": data, "budget": budget, "guidance": own, "start": None, "seed": seed}
    return Job(few_shot.train_few_shot, arguments)


def do(job, folder, device="cpu", precision="float32"):
    """Run a job without the cache. Returns its result and its checkpoint."""
    folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(folder, torch.device(device), precision)
    return job.function(workspace, **job.arguments), workspace.checkpoint
