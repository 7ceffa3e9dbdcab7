"""Ops as `torch.library` ops: eager, traced and compiled."""

import inspect
import shutil
from contextlib import nullcontext

import numpy as np
import pytest

import opwright as ow
from helpers import edit, python, write

torch = pytest.importorskip("torch")
same = torch.testing.assert_close


def leaf(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, dtype=dtype, generator=generator, requires_grad=True)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def test_the_built_in_ops_have_the_wrappers_parameters():
    names = [n for n, f in vars(ow.ops).items() if inspect.isfunction(f)]
    assert len(names) > 30
    for name in set(names) - {"generate_vocab_remapping"}:
        ours, theirs = (inspect.getfullargspec(getattr(x, name)) for x in (ow.torch, ow.ops))
        assert (ours.args, ours.defaults) == (theirs.args, theirs.defaults)
    sample = ow.torch.uniform_candidate_sampler(torch.tensor([[3]]), 1, 5, True, 10, 1, 2)
    assert sample.sampled_candidates.tolist() == [9, 6, 7, 1, 3]
    assert torch.ops.opwright.bucketize(torch.tensor([1.0, 5.0]), [2.0]).tolist() == [0, 1]
    assert ow.torch.cast(torch.ones(1), np.int8).dtype == torch.int8
    assert ow.torch.no_op() is None


def test_loading_is_enough_for_torch_ops_but_does_not_import_pytorch(project):
    code = f"""
        import sys
        ow.load({str(project)!r}, progress=False)
        assert "torch" not in sys.modules
        import torch
        ow.load({str(project)!r}, progress=False)
        print(torch.ops.zoo.affine(torch.ones(1)).item())"""
    assert python(code).strip() == "3.0"


def test_a_compiled_function_may_be_the_first_to_use_the_wrappers(project):
    code = f"""
        lib = ow.load({str(project)!r}, progress=False)
        import torch
        f = lambda x: ow.torch.add(lib.torch.affine(x), 1)
        print(torch.compile(f, backend="aot_eager", fullgraph=True)(torch.ones(1)).item())"""
    assert python(code).split()[-1] == "4.0"


def test_numbers_become_tensors_without_changing(lib):
    assert lib.torch.affine(torch.ones(1, dtype=torch.float64), [0.1], 0).item() == 0.2
    assert lib.torch.head(torch.ones(3, 1), np.int64(2)).y.shape == (2, 1)
    assert lib.torch.head(torch.ones(3, 1), torch.tensor(2, dtype=torch.int8)).y.shape == (2, 1)
    for k, cause in ((1.5, "must be int32"), (2**40, "int32 cannot represent"), (None, "required")):
        with pytest.raises(ow.InvalidArgumentError, match=f"Head: input 'k' .*{cause}"):
            lib.torch.head(torch.ones(3, 1), k)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_tensors_go_in_and_out_without_a_copy(lib, dtype, monkeypatch):
    entry, seen = lib.by_name["Affine"], []
    call = entry.call

    def watched(x, *others):
        seen.extend((x, call(x, *others)))
        return seen[-1]

    monkeypatch.setattr(entry, "call", watched)
    x = torch.arange(6.0).reshape(2, 3).to(dtype)
    y = lib.torch.affine(x)
    assert [each.ctypes.data for each in seen] == [x.data_ptr(), y.data_ptr()]
    same(y, 2 * x + 1)
    same(lib.torch.affine(x.T), 2 * x.T + 1)
    assert lib.ops.affine(x).astype(float).tolist() == y.tolist()


def test_whatever_watches_the_dispatcher_sees_a_call(lib):
    x, seen = torch.ones(2), []

    class Dispatches(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    class Functions(torch.overrides.TorchFunctionMode):
        __torch_function__ = Dispatches.__torch_dispatch__

    for mode in (Dispatches, Functions):
        with mode():
            lib.torch.affine(x)
    assert seen.count(torch.ops.zoo.affine.default) == 2
    with torch.profiler.profile() as profile:
        lib.torch.affine(x)
    assert "zoo::affine" in [event.name for event in profile.events()]
    assert torch.jit._trace.trace(lambda x: lib.torch.affine(x), x)(x + 1).tolist() == [5, 5]
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ow.UnimplementedError):
        lib.torch.affine(torch.autograd.forward_ad.make_dual(x, x))


def test_a_tensor_that_a_kernel_cannot_read_is_refused(lib):
    assert lib.torch.affine(torch.ones(4, 3, device="meta")).shape == (4, 3)
    with pytest.raises(ow.UnimplementedError, match=r"'scale' is on meta.*scale\.cpu\(\)"):
        lib.torch.affine(torch.ones(3), torch.ones(3, device="meta"))
    with pytest.raises(ow.InvalidArgumentError, match="to_dense"):
        lib.torch.affine(torch.ones(3).to_sparse())
    with pytest.raises(ow.InvalidArgumentError, match="float8_e5m2"):
        lib.torch.affine(torch.ones(3).to(torch.float8_e5m2))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("affine.default", lambda: (leaf(2, 3), leaf(3))),
        ("affine.default", lambda: (leaf(0, 3, dtype=torch.bfloat16), None, None, 0.5)),
        ("largest.sized", lambda: (torch.rand(3, 5), [2], -1, True)),
        ("largest.default", lambda: (torch.rand(3, 5), torch.tensor([2]))),
        ("above.default", lambda: (leaf(9),)),
        ("above_grad.sized", lambda: (torch.rand(2), torch.tensor([0, 3]), [5])),
        ("join.default", lambda: ([leaf(2), leaf(3)], torch.tensor(2.0))),
        ("cut.default", lambda: (torch.rand(11), 3)),
        ("hardmax.default", lambda: (torch.tensor(1), 1, 0.5, False, "a", "ROWS", torch.int64)),
    ],
)
def test_opcheck(lib, name, arguments):
    packet, overload = name.split(".")
    given = arguments()
    given = (given[0].int(), *given[1:]) if packet == "hardmax" else given
    results = torch.library.opcheck(getattr(getattr(torch.ops.zoo, packet), overload), given)
    assert set(results.values()) == {"SUCCESS"}


def test_opcheck_of_built_in_ops():
    ops, rows = ow.torch and torch.ops.opwright, torch.tensor([[1, 2, 3], [4, 5, 6]])
    for op, arguments in (
        (ops.mat_mul.default, (torch.rand(2, 3), torch.rand(4, 3), False, True)),
        (ops.add.default, (torch.rand(2, 1, 3), torch.rand(4, 1))),
        (ops.squeeze.default, (torch.rand(2, 1, 3),)),
        (ops.fill.sized, ([2, 3], torch.tensor(1.0))),
        (ops.dense_to_dense_set_operation.default, (rows, rows + 1, "union")),
        (ops.uniform_candidate_sampler.default, (rows, 3, 4, True, 10)),
    ):
        checks = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")
        # Two calls of a sampler differ.
        checks = checks[: 2 if torch.Tag.nondeterministic_seeded in op.tags else 3]
        assert set(torch.library.opcheck(op, arguments, test_utils=checks).values()) == {"SUCCESS"}


def mixed(ops):
    def function(x, scale):
        rows = ops.head(ops.affine(x, scale, 0.5), x.shape[0] // 2).y
        kept = ops.above(ops.join([rows.flatten(), scale], 3.0), 1.0).y
        return kept.square().sum() + ops.largest(x.detach(), [1], -1).values.sum()

    return function


def mixed_by_hand(x, scale):
    joined = 3 * torch.cat([(2 * x * scale + 0.5)[: x.shape[0] // 2].flatten(), scale])
    return joined[joined > 1].square().sum() + x.detach().amin(-1).sum()


@pytest.mark.parametrize("how", ["eager", "whole", "with_breaks"])
def test_a_model_and_its_gradients(lib, how):
    backend = "inductor" if how == "whole" else "aot_eager"
    function = mixed(lib.torch)
    if how != "eager":
        function = torch.compile(function, backend=backend, fullgraph=how == "whole", dynamic=True)
    for shape in ((6, 4), (9, 5), (20, 3)):
        inputs = leaf(*shape), leaf(shape[1])
        with torch._dynamo.config.patch(error_on_recompile=how == "whole"):
            ours, theirs = function(*inputs), mixed_by_hand(*inputs)
        same(ours, theirs)
        same(torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs))


def test_export_keeps_sizes_symbolic_and_bounds_the_chosen(lib):
    class Model(torch.nn.Module):
        def forward(self, x):
            return lib.torch.join([x, x], 1), lib.torch.cut(x, 2).parts[0], lib.torch.above(x).y

    size = torch.export.Dim("n", min=4, max=50)
    program = torch.export.export(Model(), (torch.rand(8),), dynamic_shapes=({0: size},))
    (n,) = program.graph.find_nodes(op="placeholder")[-1].meta["val"].shape
    joined, part, kept = (x.meta["val"].shape[0] for x in program.graph.output_node().args[0])
    assert (joined.node.expr, part.node.expr) == ((2 * n).node.expr, (n // 2).node.expr)
    assert program.range_constraints[kept.node.expr].upper <= 50
    x = torch.randn(13)
    same(program.module()(x), Model()(x))


def test_a_broken_requirement_shows_while_tracing(lib):
    with torch._subclasses.FakeTensorMode(), pytest.raises(ow.InvalidArgumentError, match="k_fits"):
        lib.torch.largest(torch.ones(3), [4])


@pytest.mark.parametrize("how", ["inductor", "export"])
def test_a_stateful_call_is_neither_merged_nor_dropped(lib, how):
    class Model(torch.nn.Module):
        def forward(self, x):
            first, second = lib.torch.ticket(x.detach()), lib.torch.ticket(x.detach())
            lib.torch.ticket(torch.ones(1))
            return (x * (10 * first + second)).sum()

    x = leaf(1)
    if how == "export":
        model = torch.export.export(Model(), (x,)).run_decompositions().module()
    else:
        model = torch.compile(Model(), fullgraph=True)
    assert [torch.autograd.grad(model(x), x)[0].item() for _ in range(2)] == [12, 45]


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("how", ["recorded", "detached", "without_gradients"])
def test_a_checkpoint_may_not_repeat_a_stateful_call(lib, how, reentrant):
    from torch.utils.checkpoint import checkpoint

    def function(x):
        with torch.no_grad() if how == "without_gradients" else nullcontext():
            number = lib.torch.ticket(x.detach() if how == "detached" else x)
        return x.exp() * number

    y = checkpoint(function, leaf(1), use_reentrant=reentrant)
    with pytest.raises(ow.InvalidArgumentError, match="Ticket has state"):
        y.backward()


def test_a_missing_second_derivative_is_not_taken_for_zero(lib):
    with pytest.raises(ow.UnimplementedError, match="AffineGrad has no gradient"):
        torch.autograd.functional.hvp(lambda x: lib.torch.affine(x, x).sum(), leaf(2), leaf(2))


def test_vmap_shares_a_stateful_call_only_on_request(lib):
    def shared(x):
        return x + lib.torch.ticket(torch.ones(1))

    for randomness in ("error", "different"):
        with pytest.raises(ow.UnimplementedError, match="none of its inputs is batched"):
            torch.vmap(shared, randomness=randomness)(torch.zeros(2))
    assert torch.vmap(shared, randomness="same")(torch.zeros(2)).tolist() == [1, 1]
    inner = torch.vmap(lib.torch.ticket, randomness="different")
    numbers = torch.vmap(inner, randomness="different")(torch.ones(2, 2, 1))
    assert sorted(numbers.flatten().tolist()) == [2, 3, 4, 5]


def test_what_eager_converts_a_trace_converts_too(lib):
    def function(x, k):
        return lib.torch.head(x, k).y.sum() + lib.torch.head(x, np.int64(1)).y.sum()

    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    assert compiled(torch.ones(5, 2), torch.tensor(3)) == 8
    with torch.autocast("cpu"):
        assert lib.torch.head(torch.ones(2, 2) @ torch.ones(2, 2), 1).y.dtype == torch.float32


def test_gradcheck(lib):
    x, scale = leaf(2, 3, dtype=torch.float64), leaf(3, dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda *xs: lib.torch.affine(*xs, gain=3), (x, scale))
    assert torch.autograd.gradcheck(lib.torch.affine, (x,))
    pair = leaf(2, dtype=torch.complex128), leaf(2, dtype=torch.complex128).conj()
    assert torch.autograd.gradcheck(lib.torch.product, pair)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda ops, x: ops.largest(x, [1]).values, "Largest has no gradient. Name an op"),
        (lambda ops, x: ops.affine(x, None, x[0, 0]), "AffineGrad, has no output 'grad_shift'"),
        (lambda ops, x: ops.head(x, 1).total, "HeadGrad, has no input 'grad_total'"),
    ],
)
def test_a_missing_gradient_is_an_error_in_the_backward_pass(lib, function, cause, is_compiled):
    ops = lib.torch
    if is_compiled:
        function = torch.compile(function, backend="aot_eager", fullgraph=True)
    result = function(ops, leaf(2, 2)).sum()
    with pytest.raises(ow.UnimplementedError, match=cause):
        result.backward()


def test_function_transforms(lib):
    x, scale = leaf(4, 3).detach(), leaf(3).detach()

    def loss(scale, row):
        return lib.torch.affine(row, scale).square().sum()

    per_row = torch.vmap(torch.func.grad(loss), (None, 0))(scale, x)
    same(per_row, 4 * x * (2 * x * scale + 1))
    same(torch.func.jacrev(torch.ops.zoo.affine)(scale), 2 * torch.eye(3))
    same(torch.vmap(lambda v: lib.torch.join([v, scale], 1.0), 1)(x)[:, :4], x.T)
    same(torch.vmap(lambda v: lib.torch.cut(v, 3).parts[1])(x), x[:, 1:2])
    assert torch.vmap(lib.torch.ticket, randomness="different")(x).tolist() == [1, 2, 3, 4]
    for transformed, cause in (
        (torch.vmap(lib.torch.ticket), 'randomness="different"'),
        (torch.vmap(lib.torch.above), "results of different sizes"),
        (torch.func.jacfwd(lib.torch.affine), "no forward-mode derivative"),
        (
            torch.func.jacrev(torch.func.grad(lambda x: loss(scale, x))),
            "AffineGrad has no gradient",
        ),
    ):
        with pytest.raises(ow.UnimplementedError, match=cause):
            transformed(x)


@pytest.mark.parametrize("transform", ["grad", "vmap"])
def test_what_a_transform_cannot_see_is_refused(transform):
    weights, biases, labels = torch.ones(9, 2), torch.ones(9), torch.tensor([[1]])
    for function in (
        lambda x: ow.losses.nce_loss(weights, biases, labels, x.reshape(-1, 2), 3, 9).sum(),
        lambda x: ow.losses.sampled_softmax_loss(weights, biases, [[1]], x.reshape(-1, 2), 3, 9),
        ow.ops.identity,
    ):
        with pytest.raises(ow.InvalidArgumentError, match=r"torch\.func transform"):
            getattr(torch.func, transform)(function)(torch.ones(1, 2))


SCALE = {
    "ops.yaml": """
        schema: 1
        name: edited
        ops:
          Scale: {inputs: {x: "float32[n]"}, outputs: {y: "float32[n]"}}
          Gone: {kernel: false}""",
    "aicpu_kernels/scale.cc": """
        #include "generated/scale.h"
        namespace opwright::ops::scale {
        Status Run(const Attrs&, const Args& args) {
          for (int64_t i = 0; i < args.y.size(); ++i) args.y[i] = 2 * args.x[0];
          return Ok();
        }
        OPWRIGHT_DEFINE_SCALE
        }""",
}


def test_loading_after_an_edit_runs_the_new_code(tmp_path):
    folder, x = write(tmp_path / "first", SCALE), torch.ones(1)
    old = ow.load(folder, progress=False).torch
    handle, compiled = (
        torch.ops.edited.scale,
        torch.compile(lambda x: torch.ops.edited.scale(x) + 0),
    )
    assert compiled(x).tolist() == [2]

    edit(folder / "aicpu_kernels/scale.cc", "2 *", "3 *")
    edit(folder / "ops.yaml", 'y: "float32[n]"', 'y: "float32[2 * n]"')
    edit(folder / "ops.yaml", "Gone: {kernel: false}", "")
    ow.load(folder, progress=False)
    assert handle(x).tolist() == compiled(x).tolist() == [3, 3]
    assert old.scale(x).tolist() == [2]
    assert not hasattr(torch.ops.edited, "gone")

    other = shutil.copytree(folder, tmp_path / "second", ignore=shutil.ignore_patterns("build"))
    edit(other / "ops.yaml", "outputs:", "attrs: {n2: int = 1}, outputs:")
    edit(other / "aicpu_kernels/scale.cc", "3 *", "4 *")
    first, _ = ow.load(folder, progress=False), ow.load(other, progress=False)
    assert torch.ops.edited.scale(x, 5).tolist() == [4, 4]
    assert first.torch.scale(x).tolist() == [3, 3]
    with pytest.raises(ow.NotFoundError, match="has changed or gone"):
        handle(x)
