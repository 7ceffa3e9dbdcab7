import zlib

import numpy as np
import pytest


@pytest.fixture
def rounds(request):
    """How many times the quick amount of work to do."""
    return request.config.getoption("--fuzz")


@pytest.fixture
def rng(request, rounds):
    return np.random.default_rng([zlib.crc32(request.node.name.encode()), rounds])
