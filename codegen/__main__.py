"""`python -m codegen` runs the generator in a checkout in which nothing is built yet."""

import argparse
import sys
from pathlib import Path
from types import ModuleType

# The real package would load the native module, which is built from what this generates.
checkout = Path(__file__).parent.parent
package = sys.modules["opwright"] = ModuleType("opwright")
package.__path__ = [str(checkout / "python" / "opwright"), str(checkout)]

from opwright.codegen import sdk_tables  # noqa: E402
from opwright.codegen.device_tree import PackageOptions, device_tree, write_tree  # noqa: E402
from opwright.codegen.diagnostics import SourceError  # noqa: E402
from opwright.codegen.generate import generate  # noqa: E402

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
    changes = generate(Path())
    sdk_tables.update(checkout, changes)
    print(changes.summary())
    if arguments.device_tree:
        folder, eigen = arguments.device_tree
        write_tree(device_tree(Path("ops.yaml"), Path(), eigen, PackageOptions()).files, folder)
except SourceError as error:
    sys.exit(str(error))
