"""`python -m codegen` runs the generator in a checkout in which nothing is built yet."""

import argparse
import sys
from pathlib import Path

from .device_tree import PackageOptions, device_tree, write_tree
from .diagnostics import SourceError
from .generate import generate

parser = argparse.ArgumentParser(description="Generate from ./ops.yaml.")
parser.add_argument(
    "--device-tree",
    nargs=2,
    type=Path,
    metavar=("FOLDER", "EIGEN"),
    help="also write the sources of the vendor package",
)
arguments = parser.parse_args()
try:
    print(generate(Path()).summary())
    if arguments.device_tree:
        folder, eigen = arguments.device_tree
        write_tree(device_tree(Path("ops.yaml"), Path(), eigen, PackageOptions())[1], folder)
except SourceError as error:
    sys.exit(str(error))
