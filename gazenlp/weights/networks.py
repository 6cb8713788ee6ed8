"""From a checkpoint, or from its settings alone, to the network that it describes."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gazenlp.errors import InputError, extra
from gazenlp.models.compressor import Compressor
from gazenlp.models.paraphraser import FORMS, AnyParaphraser
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.text.hub import load_pretrained
from gazenlp.weights.checkpoint import load_checkpoint, under
from gazenlp.weights.migrations import migrated
from gazenlp.weights.pretrained import PretrainedCompressor, PretrainedParaphraser

KINDS = {"compression": "compressor adapter", "paraphrase": "paraphraser adapter"}


def load_tsm(path: Path) -> tuple[TextSaliencyModel, dict[str, Any]]:
    """From its own checkpoint, or from that of a task model that holds one."""
    weights, settings = read_tsm(path)
    model = TextSaliencyModel(**settings["tsm"])
    model.load_state_dict(weights)
    return model.eval(), settings


def read_tsm(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    weights, settings = load_checkpoint(path, "tsm", "compressor", "paraphraser")
    return under("guide.tsm.", weights) or weights, settings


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
    if not settings["attention"]:
        return None
    tsm = None
    if settings["tsm"]:
        with torch.random.fork_rng(devices=[]):  # so one seed gives one task model, TSM or not
            torch.default_generator.manual_seed(settings["seed"] + 2**32)
            tsm = TextSaliencyModel(**settings["tsm"])
        if start:
            tsm.load_state_dict(read_tsm(start)[0])
        tsm.requires_grad_(settings["rule"] is None)
    return Guide(tsm, settings["mean_one"], settings.get("on_queries", False))


def build_adapted(settings: dict[str, Any], start: Path | None = None) -> Any:
    """The backbone with an adapter that changes nothing yet. `start` is that of its TSM."""
    size = settings["model"]
    guide = build_guide(settings, start)
    assert guide is not None
    # Its dropout is off: a run sees a pair once or twice, and random numbers are slow on a CPU.
    if size["head"]:
        off = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        tokenizer, backbone = load_pretrained(size["backbone"], "AutoModel", **off)
        backbone.pooler = None
    else:
        tokenizer, backbone = load_pretrained(
            size["backbone"],
            "T5ForConditionalGeneration",
            dropout_rate=0.0,
            dense_act_fn="gelu_pytorch_tanh",
        )
    if size["rank"]:
        with extra("large"):
            from peft import LoraConfig, inject_adapter_in_model
        layers = r".*\.(query|key|value|dense|q|k|v|o|wi|wi_0|wi_1|wo)"
        adapter = LoraConfig(r=size["rank"], lora_alpha=size["rank"], target_modules=layers)
        inject_adapter_in_model(adapter, backbone)
    if size["head"]:
        return PretrainedCompressor(backbone, tokenizer, guide, **size["head"])
    return PretrainedParaphraser(backbone, tokenizer, guide)


def own_weights(model: nn.Module) -> dict[str, Tensor]:
    """All but those that come with the backbone."""
    weights = model.named_parameters()
    return {n: w for n, w in weights if w.requires_grad or not n.startswith("backbone.")}


def load_adapted(path: Path, task: str, backbone: str | None = None) -> tuple[Any, dict[str, Any]]:
    """A model to use, not to train further. `backbone` takes the place of the one that it names."""
    weights, settings = load_checkpoint(path, KINDS[task])
    settings["model"]["backbone"] = backbone or settings["model"]["backbone"]
    model = build_adapted(settings)
    shapes = {name: weight.shape for name, weight in own_weights(model).items()}
    if shapes != {name: weight.shape for name, weight in weights.items()}:
        cause = f"it does not fit the backbone {settings['model']['backbone']}"
        raise InputError.at(path, None, cause)
    model.load_state_dict(weights, strict=False)
    for module in model.backbone.modules():
        if hasattr(module, "lora_A"):
            module.merge()  # into the backbone's weights, so that it costs no time
    return model.eval(), settings
