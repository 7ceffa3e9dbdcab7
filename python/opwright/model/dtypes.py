"""Every dtype, and how each target spells and numbers it. The C++ tables are generated from it."""

from collections.abc import Iterable
from typing import NamedTuple


class DType(NamedTuple):
    # GE's name and number, and TensorFlow's name. None where it has no such type.
    ge: str | None
    ge_number: int | None
    tensorflow: str | None
    # Of one element. None where that is no fixed whole number.
    bytes: int | None = None
    # None where a kernel cannot compute on it.
    cpp: str | None = None


DTYPES: dict[str, DType] = {
    "bool": DType("DT_BOOL", 12, "DT_BOOL", 1, "bool"),
    "int8": DType("DT_INT8", 2, "DT_INT8", 1, "int8_t"),
    "int16": DType("DT_INT16", 6, "DT_INT16", 2, "int16_t"),
    "int32": DType("DT_INT32", 3, "DT_INT32", 4, "int32_t"),
    "int64": DType("DT_INT64", 9, "DT_INT64", 8, "int64_t"),
    "uint8": DType("DT_UINT8", 4, "DT_UINT8", 1, "uint8_t"),
    "uint16": DType("DT_UINT16", 7, "DT_UINT16", 2, "uint16_t"),
    "uint32": DType("DT_UINT32", 8, "DT_UINT32", 4, "uint32_t"),
    "uint64": DType("DT_UINT64", 10, "DT_UINT64", 8, "uint64_t"),
    "float16": DType("DT_FLOAT16", 1, "DT_HALF", 2, "Float16"),
    "bfloat16": DType("DT_BF16", 27, "DT_BFLOAT16", 2, "BFloat16"),
    "float32": DType("DT_FLOAT", 0, "DT_FLOAT", 4, "float"),
    "float64": DType("DT_DOUBLE", 11, "DT_DOUBLE", 8, "double"),
    "complex64": DType("DT_COMPLEX64", 16, "DT_COMPLEX64", 8, "std::complex<float>"),
    "complex128": DType("DT_COMPLEX128", 17, "DT_COMPLEX128", 16, "std::complex<double>"),
    "string": DType("DT_STRING", 13, "DT_STRING", None, "String"),
    "qint8": DType("DT_QINT8", 18, "DT_QINT8", 1),
    "qint16": DType("DT_QINT16", 19, "DT_QINT16", 2),
    "qint32": DType("DT_QINT32", 20, "DT_QINT32", 4),
    "quint8": DType("DT_QUINT8", 21, "DT_QUINT8", 1),
    "quint16": DType("DT_QUINT16", 22, "DT_QUINT16", 2),
    "resource": DType("DT_RESOURCE", 23, "DT_RESOURCE"),
    "variant": DType("DT_VARIANT", 26, "DT_VARIANT"),
    "int4": DType("DT_INT4", 29, "DT_INT4"),
    "int2": DType("DT_INT2", 31, "DT_INT2"),
    "uint2": DType("DT_UINT2", 32, "DT_UINT2"),
    "float8_e5m2": DType("DT_FLOAT8_E5M2", 35, "DT_FLOAT8_E5M2", 1),
    "float8_e4m3fn": DType("DT_FLOAT8_E4M3FN", 36, "DT_FLOAT8_E4M3FN", 1),
    "float4_e2m1": DType("DT_FLOAT4_E2M1", 40, "DT_FLOAT4_E2M1FN"),
    "complex32": DType("DT_COMPLEX32", 33, None, 4),
    "dual": DType("DT_DUAL", 25, None),
    "dual_sub_int8": DType("DT_DUAL_SUB_INT8", 14, None, 1),
    "dual_sub_uint8": DType("DT_DUAL_SUB_UINT8", 15, None, 1),
    "string_ref": DType("DT_STRING_REF", 24, None),
    "undefined": DType("DT_UNDEFINED", 28, None),
    "uint1": DType("DT_UINT1", 30, None),
    "hifloat8": DType("DT_HIFLOAT8", 34, None, 1),
    "hifloat4": DType("DT_HIFLOAT4", 42, None),
    "float8_e8m0": DType("DT_FLOAT8_E8M0", 37, None, 1),
    "float6_e3m2": DType("DT_FLOAT6_E3M2", 38, None),
    "float6_e2m3": DType("DT_FLOAT6_E2M3", 39, None),
    "float4_e1m2": DType("DT_FLOAT4_E1M2", 41, None),
    "uint4": DType(None, None, "DT_UINT4"),
    "float8_e4m3fnuz": DType(None, None, "DT_FLOAT8_E4M3FNUZ"),
    "float8_e4m3b11fnuz": DType(None, None, "DT_FLOAT8_E4M3B11FNUZ"),
    "float8_e5m2fnuz": DType(None, None, "DT_FLOAT8_E5M2FNUZ"),
}

# GE's number for each dtype that a kernel can compute on.
GE_NUMBERS = {name: dtype.ge_number or 0 for name, dtype in DTYPES.items() if dtype.cpp}

_INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
INTEGERS = frozenset(_INTEGERS)
FLOATS = frozenset(("float16", "bfloat16", "float32", "float64"))

_QUANTIZED = ("qint8", "qint16", "qint32", "quint8", "quint16")
_FLOATING = ("float16", "float32", "float64")
_COMPLEX = ("complex32", "complex64", "complex128")
_REAL = (*_INTEGERS, *_FLOATING, "bfloat16")
_NUMBER = (*_REAL, *_COMPLEX, "qint8", "quint8", "qint32")
_BASIC = (*_NUMBER, "qint16", "quint16")

# GE's TensorType::X() sets.
NAMED_SETS: dict[str, tuple[str, ...]] = {
    "IndexNumberType": ("int32", "int64"),
    "SignedDataType": _INTEGERS[:4],
    "UnsignedDataType": _INTEGERS[4:],
    "IntegerDataType": _INTEGERS,
    "FloatingDataType": _FLOATING,
    "FLOAT": ("float16", "float32", "bfloat16"),
    "ComplexDataType": _COMPLEX,
    "QuantifiedType": _QUANTIZED,
    "RealNumberType": _REAL,
    "UnaryDataType": (*_FLOATING, *_COMPLEX, "bfloat16"),
    "NumberType": _NUMBER,
    "BasicType": _BASIC,
    "OrdinaryType": (*_REAL, *_COMPLEX, "bool"),
    "ALL": (*_BASIC, "bool", "string", "resource"),
}

# ONNX's number for each dtype that a kernel can compute on.
ONNX_NUMBERS = {
    name: number
    for number, name in enumerate(
        (
            *("float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool"),
            *("float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16"),
        ),
        start=1,
    )
}
ONNX_NAMES = {number: name for name, number in ONNX_NUMBERS.items()}

ANY = "any"


def expand(members: Iterable[str]) -> tuple[str, ...]:
    """Replaces named sets by their dtypes, without repeats."""
    return tuple(dict.fromkeys(name for item in members for name in NAMED_SETS.get(item, (item,))))
