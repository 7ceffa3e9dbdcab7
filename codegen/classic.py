"""A project laid out as msopgen and Ascend/samples do it, with no registry."""

import configparser
from pathlib import Path

from .diagnostics import Location, SourceError, problem, read_bytes
from .importers.sources import import_ops
from .model import Registry
from .targets.op_info import OpInfo


def read_prototypes(root: Path) -> Registry:
    ops, found = import_ops([root / "op_proto"])
    if found.failures:
        raise SourceError(*(remark.diagnostic for remark in found.failures))
    return Registry("classic", tuple(ops), ("op_proto",))


def read_op_info(root: Path) -> OpInfo:
    """The .ini files, in the shape of the vendor's JSON."""
    info: OpInfo = {}
    for path in sorted((root / "cpukernel" / "op_info_cfg").rglob("*.ini")):
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
        parser.optionxform = str  # type: ignore[assignment, method-assign]
        try:
            parser.read_string(read_bytes(path).decode("utf-8-sig", "replace"), str(path))
        except configparser.Error as error:
            raise problem(Location(str(path), getattr(error, "lineno", 1)), error.message) from None
        for op in parser.sections():
            info[op] = {"opInfo": {"userDefined": "True"}}
            for key, value in parser[op].items():
                group, _, name = key.partition(".")
                info[op].setdefault(group, {})[name] = value
    return info
