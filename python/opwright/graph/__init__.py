"""Graphs of ops: built by the ordinary wrappers, run in one native call, and exported for `atc`."""

from .builder import Graph

__all__ = ["Graph"]
