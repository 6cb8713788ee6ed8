"""Building the network that a checkpoint's settings describe, and loading its weights."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gazenlp.errors import InputError, extra
from gazenlp.models.compressor import Compressor
from gazenlp.models.paraphraser import FORMS, AnyParaphraser
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.text.hub import load_pretrained
from gazenlp.weights.checkpoint import load_checkpoint, weights_under
from gazenlp.weights.migrations import migrated
from gazenlp.weights.pretrained import PretrainedCompressor, PretrainedParaphraser

# The `kind` of an adapter's checkpoint, by its task.
KINDS = {"compression": "compressor adapter", "paraphrase": "paraphraser adapter"}
# The linear layers of a BERT or a T5, which get a low-rank adapter (LoRA).
ADAPTED_LAYERS = r".*\.(query|key|value|dense|q|k|v|o|wi|wi_0|wi_1|wo)"
TSM_SEED_OFFSET = 2**32  # it is added to a run's seed, to give the seed of its TSM


def load_tsm(path: Path) -> tuple[TextSaliencyModel, dict[str, Any]]:
    """Return the TSM in a checkpoint, ready to predict, and the checkpoint's settings."""
    weights, settings = read_tsm(path)
    model = TextSaliencyModel(**settings["tsm"])
    model.load_state_dict(weights)
    return model.eval(), settings


def read_tsm(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return a TSM's weights, from its own checkpoint or from that of a task model that has one."""
    weights, settings = load_checkpoint(path, "tsm", "compressor", "paraphraser")
    weights_in_guide = weights_under("guide.tsm.", weights)
    if weights_in_guide:  # the checkpoint is a task model's
        return weights_in_guide, settings
    return weights, settings


def load_compressor(path: Path) -> tuple[Compressor, dict[str, Any]]:
    """Return the compressor in a checkpoint, ready to predict, and its settings."""
    weights, stored_settings = load_checkpoint(path, "compressor")
    settings = migrated(stored_settings)
    model = Compressor(**settings["model"], guide=build_guide(settings))
    model.load_state_dict(weights)
    return model.eval(), settings


def load_paraphraser(path: Path) -> tuple[AnyParaphraser, dict[str, Any]]:
    """Return the paraphraser in a checkpoint, ready to predict, and its settings."""
    weights, stored_settings = load_checkpoint(path, "paraphraser")
    settings = migrated(stored_settings)
    model = build_paraphraser(settings)
    model.load_state_dict(weights)
    return model.eval(), settings


def build_paraphraser(settings: dict[str, Any], start: Path | None = None) -> AnyParaphraser:
    """Build an untrained paraphraser. `start` is the checkpoint that its TSM starts from."""
    network = FORMS[settings.get("form", "ours")]
    return network(**settings["model"], guide=build_guide(settings, start))


def build_guide(settings: dict[str, Any], start: Path | None = None) -> Guide | None:
    """Build the part that gives a task model its saliency; None for a model without attention.

    `start` is the checkpoint that its TSM starts from. Without it, a TSM has random weights.
    """
    if not settings["attention"]:
        return None
    tsm = None
    if settings["tsm"]:
        # The TSM draws from a generator of its own, so that the rest of the model starts from the
        # same random weights with a TSM as without one.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings["seed"] + TSM_SEED_OFFSET)
            tsm = TextSaliencyModel(**settings["tsm"])
        if start:
            tsm.load_state_dict(read_tsm(start)[0])
        tsm.requires_grad_(settings["rule"] is None)
    on_queries = settings.get("on_queries", False)  # older checkpoints lack this setting
    return Guide(tsm, mean_one=settings["mean_one"], on_queries=on_queries)


def build_adapted(settings: dict[str, Any], start: Path | None = None) -> Any:
    """Build a task model on a pretrained backbone, with an adapter that changes nothing yet.

    `start` is the checkpoint that its TSM starts from.
    """
    backbone_name = settings["model"]["backbone"]
    adapter_rank = settings["model"]["rank"]
    head_size = settings["model"]["head"]  # of the layers that a compressor adds to the backbone
    is_compressor = bool(head_size)
    guide = build_guide(settings, start)
    assert guide is not None

    # Dropout is off. It is slow, and a run that sees each example once or twice hardly overfits.
    if is_compressor:
        tokenizer, backbone = load_pretrained(
            backbone_name, "AutoModel", hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        backbone.pooler = None
    else:
        tokenizer, backbone = load_pretrained(
            backbone_name,
            "T5ForConditionalGeneration",
            dropout_rate=0.0,
            dense_act_fn="gelu_pytorch_tanh",  # Flan-T5's own activation, in one operation
        )
    if adapter_rank:
        _add_adapter(backbone, adapter_rank)

    if is_compressor:
        return PretrainedCompressor(backbone, tokenizer, guide, **head_size)
    return PretrainedParaphraser(backbone, tokenizer, guide)


def _add_adapter(backbone: Any, rank: int) -> None:
    with extra("large"):
        from peft import LoraConfig, inject_adapter_in_model
    adapter = LoraConfig(r=rank, lora_alpha=rank, target_modules=ADAPTED_LAYERS)
    inject_adapter_in_model(adapter, backbone)


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """Return the weights that a checkpoint must store: all but the backbone's frozen ones."""
    return {
        name: weight
        for name, weight in model.named_parameters()
        if weight.requires_grad or not name.startswith("backbone.")
    }


def load_adapted(path: Path, task: str, backbone: str | None = None) -> tuple[Any, dict[str, Any]]:
    """Return the model of an adapter's checkpoint and its settings. It cannot be trained further.

    `backbone` is a name or a folder that replaces the backbone that the checkpoint names.
    """
    weights, settings = load_checkpoint(path, KINDS[task])
    if backbone:
        settings["model"]["backbone"] = backbone
    model = build_adapted(settings)

    expected_shapes = {name: weight.shape for name, weight in trained_weights(model).items()}
    stored_shapes = {name: weight.shape for name, weight in weights.items()}
    if stored_shapes != expected_shapes:
        cause = f"it does not fit the backbone {settings['model']['backbone']}"
        raise InputError.at(path, None, cause)

    model.load_state_dict(weights, strict=False)
    for module in model.backbone.modules():
        if hasattr(module, "lora_A"):
            module.merge()  # adds the adapter to the backbone's weights, so that it costs no time
    return model.eval(), settings
