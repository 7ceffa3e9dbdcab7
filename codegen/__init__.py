"""The generator: from a registry to prototypes, adapters, wrappers and docs.

Data flows one way: `loader`, `model`, `targets`, `templates`. Nothing here needs compiled code.
"""
