"""The losses as a PyTorch function. It is imported only when a tensor is passed."""

from typing import Any

import torch
from array_api_compat import torch as xp

from .objectives import Objective, evaluate, gradients
from .sample import Sample


def _scatter(rows: Any, ids: Any, like: Any, sparse: bool) -> Any:
    """The gradient of a whole table, from that of some rows."""
    rows = rows.to(like.dtype)
    if sparse:
        return torch.sparse_coo_tensor(ids[None], rows, like.shape, check_invariants=False)
    return torch.zeros_like(like).index_add_(0, ids, rows)


class _SampledLoss(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any,
        weights: Any,
        biases: Any,
        inputs: Any,
        objective: Objective,
        sample: Sample,
        sparse: bool,
    ) -> Any:
        dtype = torch.promote_types(weights.dtype, inputs.dtype)
        # Half precision could hold neither the counts nor the sums.
        wide = torch.promote_types(dtype, torch.float32)
        ctx.ids = torch.from_numpy(sample.ids).to(weights.device)
        ctx.sparse, ctx.tables = sparse, (weights, biases)
        rows, offsets = (table.index_select(0, ctx.ids).to(wide) for table in (weights, biases))
        with torch.autocast(inputs.device.type, enabled=False):
            loss, kept = evaluate(xp, objective, sample, rows, offsets, inputs.detach().to(wide))
        # PyTorch frees these after the backward pass, and notices if one is changed before it.
        ctx.save_for_backward(*kept)
        return loss.to(dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, upstream: Any) -> tuple[Any, ...]:
        kept = ctx.saved_tensors
        with torch.autocast(upstream.device.type, enabled=False):
            *of_rows, of_inputs = gradients(xp, kept, upstream.to(kept[0].dtype))
        of_tables = (
            _scatter(rows, ctx.ids, table, ctx.sparse) if needed else None
            for rows, table, needed in zip(of_rows, ctx.tables, ctx.needs_input_grad, strict=False)
        )
        return *of_tables, of_inputs, None, None, None


def sampled_loss(
    objective: Objective, sample: Sample, tensors: tuple[Any, ...], sparse: bool
) -> Any:
    """`tensors` are the weights, biases and inputs, of which some may be NumPy arrays."""
    return _SampledLoss.apply(*map(torch.as_tensor, tensors), objective, sample, sparse)
