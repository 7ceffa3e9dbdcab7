"""onnx's reference evaluator, with our nodes, and kept from the results that it gets wrong."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import version_converter
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from ..codegen.onnx_files import onnx, opset_of, shape_of
from ..errors import InvalidArgumentError, op_error_behind
from ..runtime.dtypes import Array

# A node `Step` of this domain calls the step whose index is its one attribute.
DOMAIN = "opwright.simulator"
# It gives Softmax and its kin the meaning that they have had since this opset.
_OLDEST_OPSET = 13


class Loop(OpRun):
    """Its own runs no turn without a condition, and gives scan outputs the wrong shape."""

    op_domain = ""

    def need_context(self) -> bool:
        return True

    def _run(self, count: Any = None, going: Any = None, *carried: Any, **given: Any) -> Any:
        body, turns = given["body"], []
        for turn in itertools.count() if count is None else range(count.item()):
            if going is not None and not going:
                break
            inputs = np.array(turn, np.int64), np.array(True), *carried
            feeds = given["context"] | dict(zip(body.input_names, inputs, strict=True))
            condition, *outputs = body.run(None, feeds)
            going = None if going is None else condition
            carried = tuple(outputs[: len(carried)])
            turns.append(outputs[len(carried) :])
        scanned = body.output_types[1 + len(carried) :]
        if not turns:
            return *carried, *map(_no_turns, scanned)
        return *carried, *map(np.stack, zip(*turns, strict=True))


def _no_turns(type: Any) -> Array:
    sizes = (size or 0 for size in shape_of(type.tensor_type) or ())
    return np.empty((0, *sizes), onnx.helper.tensor_dtype_to_np_dtype(type.tensor_type.elem_type))


def evaluate(
    model: Any, steps: Sequence[Callable[[list[Any]], tuple[Array, ...]]], feeds: Mapping[str, Any]
) -> list[Array]:
    class Step(OpRun):
        op_domain = DOMAIN

        def _run(self, *inputs: Any) -> tuple[Array, ...]:
            return steps[self.onnx_node.attribute[0].i](list(inputs))

        def run(self, *inputs: Any, **_: Any) -> tuple[Array, ...]:
            return self._run(*inputs)

    try:
        if (opset_of(model) or _OLDEST_OPSET) < _OLDEST_OPSET:
            model = version_converter.convert_version(model, _OLDEST_OPSET)
        outputs: Any = ReferenceEvaluator(model, new_ops=[Step, Loop]).run(None, dict(feeds))
        return [np.asarray(x) if isinstance(x, np.generic) else x for x in outputs]
    except MemoryError:
        raise
    except Exception as error:
        if ours := op_error_behind(error):
            raise ours from None
        cause = repr(error.__cause__ or error)
        raise InvalidArgumentError(f"ONNX's evaluator cannot run the model: {cause}") from error
