"""A stand-in for the CANN toolkit: our simulator and Debian's cross compiler, in CANN's folders.

It exercises our build. It holds nothing of the vendor's, and shows nothing about a device.
"""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from helpers import ROOT, run, write

CROSS = "aarch64-linux-gnu-g++"
SIMULATOR = ROOT / "simulator"
HOST_FLAGS = ("-D_GLIBCXX_USE_CXX11_ABI=0",)
_INCLUDED = (SIMULATOR, SIMULATOR / "include", ROOT / "aicpu_kernels")
FLAGS = ("-std=c++17", "-fPIC", *(f"-I{folder}" for folder in _INCLUDED))
OLDER_SDK = "opp/built-in/op_impl/aicpu/aicpu_kernel"

_COMPILER = "toolkit/toolchain/hcc/bin/aarch64-target-linux-gnu-g++"
_CONTEXT = "pkg_inc/aicpu_common/context"
# Spread over folders as CANN's are, so that the build must name each one.
_KERNEL_HEADERS = {
    "common": ("cpu_kernel.h", "cpu_context.h", "cpu_types.h", "cpu_kernel_utils.h"),
    "cpu_proto": ("cpu_tensor.h", "cpu_tensor_shape.h", "cpu_attr_value.h", "cpu_node_def.h"),
    "cust_op": ("cust_cpu_utils.h",),
    "utils": ("log.h", "status.h"),
}
# In place of a launch, the stand-in's entry point says whether a kernel has the given name.
_ENTRY_POINT = """
#include "runtime/library.h"
extern "C" unsigned RunCpuKernel(void* name) {
  return !opwright::sim::Library::Linked().Find(static_cast<char*>(name)).create_kernel;
}
"""


def _headers(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*names, "opwright_simulator"):
        source = SIMULATOR / "include" / name
        if source.is_dir():
            shutil.copytree(source, folder / name)
        else:
            shutil.copy(source, folder)
    # The real headers do not record which file registered an op.
    for header in folder.rglob("*.h"):
        header.write_text(header.read_text().replace("__builtin_FILE()", '""'))


def _common(root):
    # Unoptimised, which is several times quicker to build.
    write(root, {_COMPILER: f'#!/bin/sh\nexec {CROSS} "$@" -O0\n'})
    (root / _COMPILER).chmod(0o755)
    _headers(root / "include", ("graph", "register"))
    (root / "lib64").mkdir()


def _compile(compiler, sources, folder):
    folder.mkdir()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda source: run(*compiler, *FLAGS, "-c", source, cwd=folder), sources))
    return sorted(folder.iterdir())


def build(root):
    """A working stand-in, in the newer of CANN's two layouts."""
    _common(root)
    for folder, names in _KERNEL_HEADERS.items():
        _headers(root / _CONTEXT / folder, names)
    own = {"entry.cc": _ENTRY_POINT, "protobuf.cc": 'extern "C" void StandInProtobuf() {}'}
    scratch, libraries = write(root / "scratch", own), root / "lib64"
    names = ("library", "launch_record", "thread_pool", "host_services", "memory")
    runtime = [SIMULATOR / f"runtime/{name}.cc" for name in names]

    graph = _compile(
        ("g++", *HOST_FLAGS), [*SIMULATOR.glob("ge/*.cc"), *runtime], scratch / "graph"
    )
    run("g++", "-shared", *graph, "-Wl,-soname,libgraph.so", "-o", libraries / "libgraph.so")
    context = [*SIMULATOR.glob("aicpu/*.cc"), *runtime, scratch / "entry.cc"]
    for name, sources in (
        ("libaicpu_context.a", context),
        ("libbase_ascend_protobuf.a", [scratch / "protobuf.cc"]),
    ):
        objects = _compile([CROSS], sources, scratch / name)
        run("aarch64-linux-gnu-ar", "rcs", libraries / name, *objects)
    # A decoy: the host's own protobuf, under the name that the older layout gives the device's.
    (libraries / "libascend_protobuf.a").write_text("not for the device")
    return root


def sketch_older(root, folders):
    """A stand-in in the older layout. Its libraries are empty, so it can only be configured."""
    _common(root)
    _headers(root / OLDER_SDK / "inc", ["cpu_kernel.h"])
    names = ("libcpu_kernels_context.a", "libascend_protobuf.a")
    empty = {f"{OLDER_SDK}/lib/{folder}/{name}": "" for folder in folders for name in names}
    return write(root, empty | {"lib64/libgraph.so": ""})


def sketch_newer(root, context):
    """The same, in the newer layout, with the kernel headers in `context`."""
    _common(root)
    _headers(root / context / "common", ["cpu_kernel.h"])
    names = ("libaicpu_context.a", "libbase_ascend_protobuf.a", "libgraph.so")
    return write(root, {f"lib64/{name}": "" for name in names})
