"""The TensorFlow messages that we read and write, so that protobuf alone is needed."""

from functools import cache
from typing import Any

try:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
except ModuleNotFoundError:
    raise ModuleNotFoundError("TensorFlow's files need protobuf: pip install protobuf") from None

from .dtypes import DTYPES
from .model import UNKNOWN_RANK

_DTYPES_IN_ORDER = """
    INVALID FLOAT DOUBLE INT32 UINT8 INT16 INT8 STRING COMPLEX64 INT64 BOOL QINT8 QUINT8 QINT32
    BFLOAT16 QINT16 QUINT16 UINT16 COMPLEX128 HALF RESOURCE VARIANT UINT32 UINT64 FLOAT8_E5M2
    FLOAT8_E4M3FN FLOAT8_E4M3FNUZ FLOAT8_E4M3B11FNUZ FLOAT8_E5M2FNUZ INT4 UINT4 INT2 UINT2
    FLOAT4_E2M1FN
"""
_ENUM = {f"DT_{name}": number for number, name in enumerate(_DTYPES_IN_ORDER.split())}
DTYPE_NUMBERS = {
    name: _ENUM[dtype.tensorflow] for name, dtype in DTYPES.items() if dtype.tensorflow
}
DTYPE_NAMES = {number: name for name, number in DTYPE_NUMBERS.items()}

# Which field of AttrValue holds each kind.
VALUE_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"} | {
    kind: kind for kind in ("type", "shape", "tensor", "func")
}

# Each field is number:name:type, with * for a repeated one.
_MESSAGES = {
    "OpList": "1:op:*OpDef",
    "OpDef": """1:name:string 2:input_arg:*ArgDef 3:output_arg:*ArgDef 4:attr:*AttrDef
        5:summary:string 6:description:string 8:deprecation:Deprecation 16:is_aggregate:bool
        17:is_stateful:bool 18:is_commutative:bool 19:allows_uninitialized_input:bool
        20:control_output:*string 21:is_distributed_communication:bool""",
    "Deprecation": "1:version:int32 2:explanation:string",
    "ArgDef": """1:name:string 2:description:string 3:type:DataType 4:type_attr:string
        5:number_attr:string 6:type_list_attr:string 16:is_ref:bool""",
    "AttrDef": """1:name:string 2:type:string 3:default_value:AttrValue 4:description:string
        5:has_minimum:bool 6:minimum:int64 7:allowed_values:AttrValue""",
    "AttrValue": """1:list:ListValue 2:s:bytes 3:i:int64 4:f:float 5:b:bool 6:type:DataType
        7:shape:Shape 8:tensor:Tensor 10:func:Function""",
    "ListValue": """2:s:*bytes 3:i:*int64 4:f:*float 5:b:*bool 6:type:*DataType 7:shape:*Shape
        8:tensor:*Tensor 9:func:*Function""",
    "Function": "1:name:string 2:attr:*NamedValue",
    "NamedValue": "1:key:string 2:value:AttrValue",
    "Shape": "2:dim:*Dim 3:unknown_rank:bool",
    "Dim": "1:size:int64 2:name:string",
    "Tensor": """1:dtype:DataType 2:tensor_shape:Shape 3:version_number:int32 4:tensor_content:bytes
        5:float_val:*float 6:double_val:*double 7:int_val:*int32 8:string_val:*bytes
        9:scomplex_val:*float 10:int64_val:*int64 11:bool_val:*bool 12:dcomplex_val:*double
        13:half_val:*int32 16:uint32_val:*uint32 17:uint64_val:*uint64""",
    "GraphDef": "1:node:*NodeDef 4:versions:Versions",
    "NodeDef": "1:name:string 2:op:string 3:input:*string 5:attr:*NamedValue",
    "Versions": "1:producer:int32",
}


@cache
def _pool() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto(
        name="tensorflow.proto", package="tf", syntax="proto3"
    )
    enum = file.enum_type.add(name="DataType")
    for name, number in _ENUM.items():
        enum.value.add(name=name, number=number)
    for name, fields in _MESSAGES.items():
        declared = file.message_type.add(name=name)
        if name == "AttrValue":
            declared.oneof_decl.add(name="value")
        for number_text, field_name, type_name in (field.split(":") for field in fields.split()):
            field = declared.field.add(name=field_name, number=int(number_text))
            field.label = field.LABEL_REPEATED if type_name[0] == "*" else field.LABEL_OPTIONAL
            type_name = type_name.lstrip("*")
            if type_name.islower():
                field.type = getattr(field, f"TYPE_{type_name.upper()}")
            else:
                field.type = field.TYPE_ENUM if type_name == "DataType" else field.TYPE_MESSAGE
                field.type_name = f".tf.{type_name}"
            if name == "AttrValue":
                field.oneof_index = 0
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


def message(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"tf.{name}"))()


def _to_field(kind: str, value: Any) -> Any:
    if kind == "shape":
        shape = message("Shape")
        shape.unknown_rank = tuple(value) == UNKNOWN_RANK
        for size in () if shape.unknown_rank else value:
            shape.dim.add(size=size)
        return shape
    if kind in ("tensor", "func") and isinstance(value, str):
        return text_format.Parse(value, message("Tensor" if kind == "tensor" else "Function"))
    if kind == "type":
        return DTYPE_NUMBERS[value]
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
