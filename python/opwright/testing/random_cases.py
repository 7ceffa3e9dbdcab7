"""Random cases from Hypothesis, which never repeats one, and varies those that it has made."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from ..model.expressions import Role
from . import sweeps
from .builder import Builder, Choices
from .tensors import PROFILES

_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 0, 2, 3, 33)


def _one_of(options: Sequence[Any]) -> st.SearchStrategy[Any]:
    """From bits alone. Among integers Hypothesis would mix in the constants of whatever modules are
    loaded, so that the cases would differ between `opwright check` and pytest."""
    bits = st.tuples(*[st.booleans()] * (len(options) - 1).bit_length())
    return bits.map(
        lambda drawn: options[sum(bit << i for i, bit in enumerate(drawn)) % len(options)]
    )


def random_choices(builder: Builder, count: int, seed: int, cache: Path) -> list[Choices]:
    """For the builder to prefer. It mends what breaks a rule, and chooses what rules restrict."""
    size = _one_of(_SIZES)
    shape = _one_of((1, 2, 3, 4, 2, 3, 0, 1)).flatmap(lambda rank: st.tuples(*[size] * rank))
    parts: dict[Any, st.SearchStrategy[Any]] = {
        key: _one_of(values) for key, values in (builder.dtypes | builder.options).items()
    }
    parts |= {name: size for name, role in builder.symbols.items() if role is Role.SIZE}
    parts |= dict.fromkeys(sweeps.with_profile(builder, ""), _one_of((*PROFILES, "ties")))
    first = sweeps.shape_variables(builder)[:1]
    found: list[Choices] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=max(count, 1),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    # The last argument only keeps it from running out of cases.
    @hypothesis.given(st.fixed_dictionaries(parts), shape, _one_of(range(1 << 12)))
    def collect(choices: dict[Any, Any], dims: tuple[int, ...], _: int) -> None:
        found.append(
            choices | {k: v for key in first for k, v in sweeps.pin_shape(key, dims).items()}
        )

    # Or else it would leave a folder wherever the command is run.
    set_hypothesis_home_dir(cache)
    try:
        collect()
    finally:
        set_hypothesis_home_dir(None)
    return found[:count]
