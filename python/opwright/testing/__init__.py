"""Checks that find the bugs a device would hide, for `opwright check` and for pytest."""

from .conformance import assert_conforms, check, op_names
from .report import Finding, Report
from .specs import OpSpec

__all__ = ["Finding", "OpSpec", "Report", "assert_conforms", "check", "op_names"]
