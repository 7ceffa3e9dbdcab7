"""From YAML files to the frozen model, with every problem located."""

from .registry import load_registry, read_declaration, registry_file

__all__ = ["load_registry", "read_declaration", "registry_file"]
