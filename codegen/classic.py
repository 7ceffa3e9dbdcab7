"""A project laid out as msopgen and Ascend/samples do it, with no registry."""

import re
from collections.abc import Collection
from pathlib import Path

from ..folders import files_under
from ..model import CLASSIC_NAME, Registry
from .diagnostics import Location, SourceError, excerpt, problem, read_bytes
from .importers.sources import import_ops
from .targets import op_info
from .targets.op_info import OpInfo

_SECTION = re.compile(r"\[\s*([^\s\]]+)\s*\]\s*(?:[#;].*)?")
_SETTING = re.compile(r"([^\s.=]+)\.([^\s=]+)\s*=\s*(.*)")


def read_prototypes(root: Path) -> Registry:
    ops, found = import_ops([root / "op_proto"])
    if found.failures:
        raise SourceError(*(remark.diagnostic for remark in found.failures))
    return Registry(CLASSIC_NAME, tuple(ops), {"op_proto": ""})


def read_op_info(root: Path) -> OpInfo:
    """The .ini files, in the shape of the vendor's JSON. An op's last section wins."""
    info: OpInfo = {}
    for path in (x for x in files_under(root / "cpukernel" / "op_info_cfg") if x.suffix == ".ini"):
        op = None
        # Not configparser, which joins an indented line to the value above and merges sections.
        for number, raw in enumerate(read_bytes(path).splitlines(), 1):
            line, where = raw.decode("utf-8-sig", "replace").strip(), Location(str(path), number)
            if not line or line[0] in "#;":
                continue
            if section := _SECTION.fullmatch(line):
                op = section[1]
                info[op] = {"opInfo": {"userDefined": "True"}}
            elif not (setting := _SETTING.fullmatch(line)):
                raise problem(where, f"expected [Op] or group.key=value, but got {excerpt(line)}")
            elif op is None:
                raise problem(where, f"{excerpt(line)} comes before any [Op] line")
            else:
                group, key, value = setting.groups()
                info[op].setdefault(group, {})[key] = value
    return info


def op_info_file(
    root: Path, info: OpInfo, vendor: str, replaced: Collection[str], faults: list[str]
) -> dict[str, bytes]:
    """The op info as a package holds it. Adds what is wrong with it to `faults`."""
    faults += op_info.faults_in(info, {op.name: op for op in read_prototypes(root).ops})
    return {op_info.PATH: op_info.settled(info, vendor, replaced).encode()}
