"""Brings a model to one domain, and to an opset that `atc` takes."""

from collections.abc import Iterator, Mapping
from typing import Any

from onnx import version_converter

from ..codegen import onnx_files, vendor
from ..codegen.onnx_files import label_of, nodes_in, onnx
from .models import refuse

# The domain of all custom nodes until then, which keeps them out of the version converter's way.
ASIDE = "opwright.aside"
# Values that are newer than opset 18, and that the version converter lets through.
_NEWER_CHOICES = {
    ("Pad", b"wrap"),
    ("Resize", b"half_pixel_symmetric"),
    ("GridSample", b"linear"),
    ("GridSample", b"cubic"),
}


def _set_opsets(model: Any, versions: Mapping[str, int]) -> None:
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*each) for each in versions.items())


def _misfits(model: Any, opset: int) -> Iterator[str]:
    """The standard nodes that are not of that opset."""
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": opset}
    for node in (node for node in nodes_in(model) if not node.domain):
        # The checker would follow these into scopes and files that it does not have.
        if any(each.HasField("g") or each.t.external_data for each in node.attribute):
            continue
        try:
            onnx.checker.check_node(node, context)
        except onnx.checker.ValidationError as error:
            yield f"{label_of(node)}: {str(error).splitlines()[0]}"
        for each in (x for x in node.attribute if (node.op_type, x.s) in _NEWER_CHOICES):
            yield f"{label_of(node)}: opset {opset} has no {each.name} '{each.s.decode()}'"


def in_one_opset(model: Any) -> Any:
    first, last = vendor.ONNX_OPSETS[0], vendor.ONNX_OPSETS[-1]
    opset = onnx_files.opset_of(model) or last
    wanted, remedy = min(max(opset, first), last), ""
    _set_opsets(model, {"": opset, ASIDE: 1})
    if wanted != opset:
        remedy = f"It is of opset {opset}, and atc takes {first} to {last}: export it for {wanted}."
        introduced = {
            x.name
            for x in onnx.defs.get_all_schemas_with_history()
            if not x.domain and x.since_version <= wanted
        }
        newer = (x for x in nodes_in(model) if not x.domain and x.op_type not in introduced)
        refuse([f"{label_of(x)}: opset {wanted} has no such op" for x in newer], remedy)
        try:
            model = version_converter.convert_version(model, wanted)
        except (
            RuntimeError,
            version_converter.ConvertError,
            onnx.shape_inference.InferenceError,
        ) as error:
            cause = str(error).rpartition("failed: ")[2].strip()
            refuse([f"onnx's version converter says: {cause}"], remedy)
    refuse(list(_misfits(model, wanted)), remedy)
    _set_opsets(model, {"": wanted})
    for node in nodes_in(model):
        node.ClearField("domain")
    return model
