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
    """`Parameters(alpha1=104)` changes one. In Python, `lambda` is spelt `lambda_`."""

    model_config = ConfigDict(populate_by_name=True)

    alpha1: Annotated[Time, Field(gt=0)] = 115  # base time of the familiarity check, L1
    alpha2: Time = 2.2  # saved for each unit of ln frequency
    alpha3: Time = 13  # saved for each unit of predictability
    delta: Amount = 0.22  # lexical access, L2, as a share of the base time
    I: Time = 25  # integration  # noqa: E741
    p_fail: Share = 0.01  # that a finished integration fails
    M1: Annotated[Time, Field(ge=1)] = 125  # labile programming of a saccade
    M2: Time = 25  # non-labile programming
    S: Time = 25  # the saccade
    xi: Annotated[float, Field(ge=0, lt=1)] = 0.5  # most of M1 that a cancelled program passes on
    psi: Amount = 7  # the saccade length without bias, in characters
    omega1: Amount = 6  # ln of the launch duration at which the bias vanishes
    omega2: Annotated[Amount, Field(gt=0)] = 3  # divides the bias
    eta1: Amount = 0.5  # landing scatter
    eta2: Amount = 0.1  # added scatter for each character of saccade length
    V: Time = 50  # from the eye to the brain
    epsilon: Annotated[float, Field(ge=1, le=2)] = 1.15  # slowing for each character off centre
    A: Time = 25  # a shift of attention
    lambda_: Annotated[Amount, Field(alias="lambda")] = 0.25  # refixations a character of miss
    shape: Annotated[float, Field(ge=1, le=1e6)] = 20  # of every gamma distribution

    @model_validator(mode="after")
    def leaves_time(self) -> Self:
        if self.alpha3 >= self.alpha1:
            raise ValueError(
                "alpha3 must be below alpha1, or a predictable word's time is negative"
            )
        return self


Given = Parameters | Mapping[str, float] | str | Path | None


def parameters_of(given: Given) -> Parameters:
    """From values, a YAML file, or the name of a preset."""
    if isinstance(given, str | Path):
        presets = {file.stem: file for file in sorted(PRESETS.glob("*.yaml"))}
        file = Path(given) if Path(given).is_file() else presets.get(str(given), Path(given))
        if not file.exists() and str(file) != "-":
            raise InputError.at(file, None, f"it is no file, and no preset ({', '.join(presets)})")
        return read_settings(file, Parameters)
    try:
        return Parameters.model_validate(dict(given or {}))
    except ValidationError as error:
        raise InputError(f"parameters: {first_problem(error)[1]}") from None
