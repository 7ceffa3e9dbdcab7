"""What tests in several folders share."""

import os
import resource
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from opwright.codegen.tensorflow_protos import message

import opwright as ow

ROOT = Path(__file__).parent.parent


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    return folder


def run(*command, cwd=None, env=None, memory=None, status=0, timeout=900):
    """Returns standard output and error together. `memory` caps the address space, in bytes."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        preexec_fn=memory and (lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory))),
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def cli(*arguments, **options):
    return run(sys.executable, "-m", "opwright", *arguments, **options)


def python(code, **options):
    prelude = "import numpy as np, opwright as ow\n"
    return run(sys.executable, "-c", prelude + textwrap.dedent(code), **options)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def attrs_and_state(op_object):
    return op_object.__reduce__()[1][3:5]


def restored_with(op_object, state, attrs=None):
    """A built-in op object with another state, by way of format 1, which has no checksum."""
    restore, (_, _, name, own_attrs, *_) = op_object.__reduce__()
    return restore(1, None, name, attrs or own_attrs, state)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def flatten(result):
    if isinstance(result, list | tuple):
        return [array for item in result for array in flatten(item)]
    return [] if result is None else [np.asarray(result)]


def assert_same(actual, expected, rtol=0.0, atol=0.0):
    """For two results of an op. The tolerances apply to floats alone."""
    for ours, theirs in zip(actual, expected, strict=True):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert ours.shape == theirs.shape
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol, atol)
        else:
            assert ours.tolist() == theirs.tolist()


def on_the_simulator(source, program, *options):
    """Compiles a C++ program against the installed simulator."""
    installed = Path(ow.__file__).parent
    folders = (installed / "sdk" / name for name in ("simulator", "simulator/include"))
    library = installed / "lib" / "libopwright_simulator.so"
    flags = (*(f"-I{each}" for each in (*folders, installed / "sdk/aicpu_kernels")), *options)
    run("g++", "-std=c++17", *flags, source, library, f"-Wl,-rpath,{library.parent}", "-o", program)
    return program


def exported(graph, folder, outputs, **options):
    """The GraphDef's nodes, by name."""
    graph.export_graphdef(folder / "model.pb", outputs, **options)
    proto = message("GraphDef")
    proto.ParseFromString((folder / "model.pb").read_bytes())
    return {node.name: node for node in proto.node}
