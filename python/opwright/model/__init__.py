"""What an op is, as frozen records. The generator and the runtime share it; it imports neither.

`op` has the records, `dtypes` the one table of dtypes, `expressions` the typed nodes of shape
rules, `operators` what each operator means, and `analysis` what follows from an op's rules.
"""

from .op import (
    ANY_COUNT,
    ATTR_KINDS,
    BUILTIN_MARKS,
    CLASSIC_NAME,
    COMPUTED_COUNT,
    DEFAULT_NAME,
    SCHEMA_VERSION,
    UNKNOWN_RANK,
    Attr,
    FileReader,
    Loop,
    Op,
    Port,
    Registry,
    Requirement,
    Subgraph,
    TypeVariable,
    Value,
)

__all__ = [
    "ANY_COUNT",
    "ATTR_KINDS",
    "BUILTIN_MARKS",
    "CLASSIC_NAME",
    "COMPUTED_COUNT",
    "DEFAULT_NAME",
    "SCHEMA_VERSION",
    "UNKNOWN_RANK",
    "Attr",
    "FileReader",
    "Loop",
    "Op",
    "Port",
    "Registry",
    "Requirement",
    "Subgraph",
    "TypeVariable",
    "Value",
]
