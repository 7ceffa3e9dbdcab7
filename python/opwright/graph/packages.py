"""The names that a graph's ops have in the packages for which it is exported."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from ..codegen import vendor
from ..codegen.device_tree import names_in_package
from ..errors import InvalidArgumentError
from .nodes import Subgraph


def packaged_names(
    graph: Subgraph,
    packages: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None,
    vendor_ops: Collection[str],
) -> dict[str, str] | None:
    """None if no package is given. An op that is left to the vendor has no entry."""
    if packages is None:
        return None
    paths = list(map(Path, [packages] if isinstance(packages, str | os.PathLike) else packages))
    left = {vendor_ops} if isinstance(vendor_ops, str) else set(vendor_ops)
    tables, names = list(map(names_in_package, paths)), {}
    for node in (node for node in graph.nodes if node.op.name not in left):
        op = node.op.name
        held = {table[op] for table in tables if op in table}
        if len(held) > 1:
            raise InvalidArgumentError(f"node '{node.name}': more than one package holds {op}")
        if not held:
            other = f", or pass vendor_ops=['{op}'] to use the vendor's" * (op in vendor.op_names())
            raise InvalidArgumentError(
                f"node '{node.name}': {op} is in no package of {list(map(str, paths))}; package it "
                f"and add that to package={other}"
            )
        names[op] = held.pop()
    return names
