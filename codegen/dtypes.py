"""Every dtype, and how each target spells it."""

from collections.abc import Iterable
from typing import NamedTuple


class DType(NamedTuple):
    # None where a target has no such type.
    ge: str | None
    tensorflow: str | None
    cpp: str | None = None


def _both(name: str, cpp: str | None = None) -> DType:
    return DType(f"DT_{name.upper()}", f"DT_{name.upper()}", cpp)


_INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_QUANTIZED = ("qint8", "qint16", "qint32", "quint8", "quint16")
_SHARED = "resource variant int4 int2 uint2 float8_e5m2 float8_e4m3fn"
_GE_ONLY = (
    "complex32 dual dual_sub_int8 dual_sub_uint8 string_ref undefined uint1 hifloat8 hifloat4 "
    "float8_e8m0 float6_e3m2 float6_e2m3 float4_e1m2"
)
_TENSORFLOW_ONLY = "uint4 float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz"

DTYPES: dict[str, DType] = {
    "bool": _both("bool", "bool"),
    **{name: _both(name, f"{name}_t") for name in _INTEGERS},
    "float16": DType("DT_FLOAT16", "DT_HALF", "Float16"),
    "bfloat16": DType("DT_BF16", "DT_BFLOAT16", "BFloat16"),
    "float32": _both("float", "float"),
    "float64": _both("double", "double"),
    "complex64": _both("complex64", "std::complex<float>"),
    "complex128": _both("complex128", "std::complex<double>"),
    "string": _both("string", "String"),
    "float4_e2m1": DType("DT_FLOAT4_E2M1", "DT_FLOAT4_E2M1FN"),
    **{name: _both(name) for name in (*_QUANTIZED, *_SHARED.split())},
    **{name: DType(f"DT_{name.upper()}", None) for name in _GE_ONLY.split()},
    **{name: DType(None, f"DT_{name.upper()}") for name in _TENSORFLOW_ONLY.split()},
}

INTEGERS = frozenset(_INTEGERS)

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

ANY = "any"


def expand(members: Iterable[str]) -> tuple[str, ...]:
    """Replaces named sets by their dtypes, without repeats."""
    return tuple(dict.fromkeys(name for item in members for name in NAMED_SETS.get(item, (item,))))
