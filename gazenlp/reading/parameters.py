"""The parameters of E-Z Reader 10.2, with the defaults of Reichle's program. Times are in ms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from gazenlp.errors import InputError
from gazenlp.settings import Settings, first_problem, read_settings

PRESETS = Path(__file__).with_name("presets")

Time = Annotated[float, Field(ge=0, le=10_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1000)]


class Parameters(Settings):
    """A checked set of E-Z Reader's parameters, under their published names.

    Give only those that differ from the defaults, as in `Parameters(alpha1=104)`. In Python,
    `lambda` is spelt `lambda_`.
    """

    model_config = ConfigDict(populate_by_name=True)

    # Recognising a word
    alpha1: Annotated[Time, Field(gt=0)] = 115  # the base time of the familiarity check, L1
    alpha2: Time = 2.2  # the time saved for each unit of ln(frequency)
    alpha3: Time = 13  # the time saved for each unit of predictability
    delta: Amount = 0.22  # the time of lexical access, L2, as a multiple of the base time

    # Integrating it into the sentence
    I: Time = 25  # the time of an integration  # noqa: E741
    p_fail: Share = 0.01  # the chance that a finished integration fails

    # Programming and making a saccade
    M1: Annotated[Time, Field(ge=1)] = 125  # the time of labile programming
    M2: Time = 25  # the time of non-labile programming
    S: Time = 25  # the time of the saccade itself
    xi: Annotated[float, Field(ge=0, lt=1)] = 0.5  # the largest share of M1 that can be inherited

    # Where a saccade lands
    psi: Amount = 7  # the saccade length that has no bias, in characters
    omega1: Amount = 6  # ln of the fixation duration after which the bias vanishes
    omega2: Annotated[Amount, Field(gt=0)] = 3  # the divisor of the bias
    eta1: Amount = 0.5  # the constant part of the scatter
    eta2: Amount = 0.1  # the added scatter for each character of saccade length

    # Vision, attention and noise
    V: Time = 50  # the delay from the eye to the brain
    epsilon: Annotated[float, Field(ge=1, le=2)] = 1.15  # the slowing per character of eccentricity
    A: Time = 25  # the time of a shift of attention
    # The chance of a refixation, for each character by which a saccade misses.
    lambda_: Annotated[Amount, Field(alias="lambda")] = 0.25
    shape: Annotated[float, Field(ge=1, le=1e6)] = 20  # the shape of every gamma distribution

    @model_validator(mode="after")
    def check_base_time(self) -> Self:
        if self.alpha3 >= self.alpha1:
            raise ValueError(
                "alpha3 must be below alpha1, or a predictable word's time is negative"
            )
        return self


ParameterSource = Parameters | Mapping[str, float] | str | Path | None


def parameters_of(source: ParameterSource) -> Parameters:
    """Return checked parameters from a mapping of values, a YAML file, or a preset's name.

    Those that are not named keep their defaults, so `None` gives the default parameters.
    """
    if isinstance(source, str | Path):
        return read_settings(_parameter_file(source), Parameters)
    try:
        return Parameters.model_validate(dict(source or {}))
    except ValidationError as error:
        _, problem = first_problem(error)
        raise InputError(f"parameters: {problem}") from None


def _parameter_file(name: str | Path) -> Path:
    """Return the user's file of this name if there is one, and otherwise the preset's file."""
    file = Path(name)
    presets = {preset.stem: preset for preset in sorted(PRESETS.glob("*.yaml"))}
    if not file.is_file() and str(name) in presets:
        return presets[str(name)]
    is_standard_input = str(file) == "-"
    if not file.exists() and not is_standard_input:
        raise InputError.at(file, None, f"there is no such file or preset ({', '.join(presets)})")
    return file
