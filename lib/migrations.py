"""What keeps the settings and the run records of earlier releases valid."""

from typing import Any

import torch

# The names of functions, arguments and settings are part of a run's key. Whatever has been renamed
# therefore enters the key under its former name, so that its finished runs are still found.
FORMER_NAMES = {
    "noisy_oracle": "spoilt",
    "shares_learning_rate": "one_rate",
    "tsm_learning_rate": "tsm_rate",
}

# The comparisons that `compression.large_corpus` made, where it had both conditions.
LARGE_CORPUS_PAIRS = [
    *(("ours", other) for other in ("no_fixation", "baseline", "random_init", "frozen")),
    ("ours_one_rate", "no_fixation"),
    *(("frozen", other) for other in ("no_fixation", "shuffled", "uniform", "length")),
    ("oracle", "uniform"),
    ("no_fixation", "baseline"),
]


def recorded_name(name: str) -> str:
    """Return the name under which a function, argument or setting appears in a run's identity."""
    return FORMER_NAMES.get(name, name)


def migrated_params(params: Any) -> Any:
    """Rewrite the contents of a params.yaml of format 1, which has no `format`, as format 2."""
    if isinstance(params, dict) and params.get("format", 1) == 1:
        _replace_cpu_bfloat16(params)
        _move_bypass_into_model(params)
        _move_large_corpus_into_follow_ups(params)
    return params


def _replace_cpu_bfloat16(params: dict[str, Any]) -> None:
    """Replace `cpu_bfloat16`, which asked for bfloat16 if the processor has it, by `precision`."""
    trainings = [mapping for mapping in _nested_mappings(params) if "epochs" in mapping]
    requests = [training.pop("cpu_bfloat16", False) for training in trainings]
    has_precision = any(training.get("precision") for training in trainings)
    if any(requests) and not has_precision and _processor_has_bfloat16():
        for training in trainings:
            training["precision"] = "bfloat16"


def _processor_has_bfloat16() -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # an older torch cannot tell
        return False
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _move_bypass_into_model(params: dict[str, Any]) -> None:
    """Move a follow-up's `bypass` to where its other changes to the model stand."""
    for follow_up in _nested_mappings(params.get("follow_ups")):
        if "task" not in follow_up or "bypass" not in follow_up:
            continue
        bypass = follow_up.pop("bypass")
        if bypass is not None:
            follow_up["model"] = {**follow_up.get("model", {}), "bypass": bypass}


def _move_large_corpus_into_follow_ups(params: dict[str, Any]) -> None:
    """Make `compression.large_corpus` the first follow-up, with the comparisons that it had."""
    compression = params.get("compression")
    if not isinstance(compression, dict):
        return
    large_corpus = compression.pop("large_corpus", None)
    if not isinstance(large_corpus, dict):
        return

    follow_up = {"task": "compression", **large_corpus}
    if isinstance(follow_up.get("model"), dict):  # it was a whole model, and not a list of changes
        follow_up["model"] = {"bypass": True, **follow_up["model"]}
    conditions = follow_up.get("conditions", [])
    follow_up["pairs"] = [
        [first, second]
        for first, second in LARGE_CORPUS_PAIRS
        if first in conditions and second in conditions
    ]
    params["follow_ups"] = {"large_corpus": follow_up, **(params.get("follow_ups") or {})}


def _nested_mappings(value: Any) -> list[dict[str, Any]]:
    """Return the value if it is a mapping, and every mapping inside it."""
    if not isinstance(value, dict):
        return []
    mappings = [value]
    for part in value.values():
        mappings += _nested_mappings(part)
    return mappings
