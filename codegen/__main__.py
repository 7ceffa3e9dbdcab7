"""`python -m codegen [PROJECT]` generates from a checkout in which nothing is built yet."""

import sys
from pathlib import Path

from .diagnostics import SourceError
from .generate import generate

try:
    print(generate(Path(sys.argv[1] if len(sys.argv) > 1 else ".")).summary())
except SourceError as error:
    sys.exit(str(error))
