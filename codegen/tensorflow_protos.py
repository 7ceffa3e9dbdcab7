"""The TensorFlow messages that we read and write, so that protobuf alone is needed."""

from functools import cache
from pathlib import Path
from typing import Any

from ..model import UNKNOWN_RANK
from ..model.dtypes import DTYPES

# Which field of AttrValue holds each kind.
VALUE_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"} | {
    kind: kind for kind in ("type", "shape", "tensor", "func")
}


@cache
def _messages() -> dict[str, Any]:
    """Those of tensorflow.proto. A descriptor set, unlike a generated module, suits any release."""
    try:
        from google.protobuf import descriptor_pb2, message_factory
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            "TensorFlow's files need protobuf: pip install protobuf"
        ) from None
    compiled = Path(__file__).with_name("tensorflow.binpb").read_bytes()
    return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(compiled).file)


def message(name: str) -> Any:
    return _messages()[f"tf.{name}"]()


def holds(name: str, path: Path) -> bool:
    """Whether the file is a GraphDef or an OpList, whichever is named."""
    from google.protobuf.message import DecodeError

    proto = message(name)
    try:
        proto.ParseFromString(path.read_bytes())
    except DecodeError:
        return False
    # Almost any message parses as another, with fields that make no sense.
    if name == "GraphDef":
        named = all(node.op.isidentifier() for node in proto.node)
        return named and (len(proto.node) > 0 or proto.versions.producer > 0)
    arguments = (arg for op in proto.op for arg in (*op.input_arg, *op.output_arg))
    return (
        len(proto.op) > 0
        and all(arg.name.isidentifier() for arg in arguments)
        and not holds("GraphDef", path)
    )


@cache
def dtype_numbers() -> dict[str, int]:
    """TensorFlow's, for each dtype that it has."""
    values = message("Tensor").DESCRIPTOR.fields_by_name["dtype"].enum_type.values_by_name
    return {name: values[d.tensorflow].number for name, d in DTYPES.items() if d.tensorflow}


def _to_field(kind: str, value: Any) -> Any:
    if kind == "shape":
        shape = message("Shape")
        shape.unknown_rank = tuple(value) == UNKNOWN_RANK
        for size in () if shape.unknown_rank else value:
            shape.dim.add(size=size)
        return shape
    if kind in ("tensor", "func") and isinstance(value, str):
        from google.protobuf import text_format

        try:
            return text_format.Parse(value, message("Tensor" if kind == "tensor" else "Function"))
        except text_format.ParseError as error:
            raise ValueError(str(error)) from None
    if kind == "type":
        return dtype_numbers()[value]
    return value.encode() if isinstance(value, str) else value


def attr_value(kind: str, is_list: bool, value: Any) -> Any:
    """An AttrValue. A tensor or a function may be given as protobuf text."""
    holder, field = message("AttrValue"), VALUE_FIELDS[kind]
    if is_list:
        holder.list.SetInParent()
        getattr(holder.list, field).extend(_to_field(kind, item) for item in value)
    elif kind in ("shape", "tensor", "func"):
        getattr(holder, field).CopyFrom(_to_field(kind, value))
    else:
        setattr(holder, field, _to_field(kind, value))
    return holder
