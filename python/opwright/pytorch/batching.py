"""The rule for `torch.vmap`: one call for each member of the batch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter
from torch.utils._pytree import tree_flatten, tree_map, tree_unflatten

from ..errors import UnimplementedError
from ..model import Op

_VMAP_MODE = torch._C.DispatchKey.FuncTorchVmapMode


def run_stateful_under_vmap(op: Op, overload: Any, keys: Any, arguments: Sequence[Any]) -> Any:
    """With no batched input the rule below is not asked, and all members share one result."""
    vmap = retrieve_current_functorch_interpreter()
    tensors = (x for x in tree_flatten(arguments)[0] if isinstance(x, torch.Tensor))
    is_batched = any(torch._C._functorch.maybe_get_level(x) == vmap.level() for x in tensors)
    if not is_batched and vmap.randomness() != "same":
        raise UnimplementedError(
            f"{op.name} has state, but none of its inputs is batched, so it would run only once; "
            'batch one, or pass randomness="same" to vmap'
        )
    return overload.redispatch(keys.remove(_VMAP_MODE), *arguments)


def run_batched(op: Op, overload: Any, info: Any, axes: Any, arguments: Sequence[Any]) -> Any:
    if op.stateful and info.randomness != "different":
        raise UnimplementedError(
            f"{op.name} has state, so each member of a batch gets a result of its own; pass "
            'randomness="different" to vmap'
        )
    if info.batch_size == 0:
        raise UnimplementedError(f"{op.name}: vmap needs a batch that is not empty")

    def member(index: int) -> Any:
        def pick(value: Any, axis: int | None) -> Any:
            return value if axis is None else value.select(axis, index)

        with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(_VMAP_MODE)):
            return overload(*tree_map(pick, tuple(arguments), tuple(axes)))

    results = [tree_flatten(member(index)) for index in range(info.batch_size)]
    first, layout = results[0]
    if not op.outputs:
        return None, None
    if any([x.shape for x in leaves] != [x.shape for x in first] for leaves, _ in results):
        raise UnimplementedError(
            f"{op.name}: the members of this batch have results of different sizes, which vmap "
            "cannot stack; call it in a loop"
        )
    stacked = [torch.stack(same) for same in zip(*(leaves for leaves, _ in results), strict=True)]
    return tree_unflatten(stacked, layout), tree_unflatten([0] * len(stacked), layout)
