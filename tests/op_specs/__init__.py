"""Samples and plain references for the built-in ops. `opwright check` and the tests both use them."""

from . import general, samplers, sets

SPECS = samplers.SPECS | sets.SPECS | general.SPECS
