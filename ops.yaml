# The built-in ops. docs/registry.md describes the language.
schema: 1
name: opwright

include:
  - registry/candidate_sampling.yaml
  - registry/sets.yaml
