"""A classic project with a small kernel for each bug, and a mended twin of each.

Every kernel should copy its vector x to y.
"""

COPY = "std::copy_n(x, n, y);"
SHARDED = "CpuKernelUtils::ParallelFor(ctx, n, 1, [&](int64_t begin, int64_t end) {{ {} }});"

# The finding's kind, the words that it must hold, the faulty body, and the mended one.
BUGS = {
    "PastTheEnd": ("overrun", "past the end of output 'y'", COPY + "y[n] = 1;", COPY),
    "BeforeTheStart": ("overrun", "before the start of output 'y'", COPY + "y[-1] = 1;", COPY),
    "ReadsPastTheEnd": (
        "overread",
        "past the end of input 'x'",
        COPY + "volatile int32_t extra = x[n]; (void)extra;",
        COPY,
    ),
    "ReadsBeforeTheStart": (
        "overread",
        "before the start of input 'x'",
        COPY + "volatile int32_t extra = x[-1]; (void)extra;",
        COPY,
    ),
    "ReadsInt32AsInt64": (
        "overread",
        "input",
        "for (int64_t i = 0; i < n; ++i) y[i] = reinterpret_cast<int64_t*>(x)[i];",
        COPY,
    ),
    "TrustsNewMemory": (
        "uninitialised",
        "working memory",
        "auto* sums = new int32_t[n]; for (int64_t i = 0; i < n; ++i) y[i] = sums[i] ^= x[i];"
        'asm("" : : "r"(sums) : "memory"); delete[] sums;',
        "std::vector<int32_t> sums(n); for (int64_t i = 0; i < n; ++i) y[i] = sums[i] ^= x[i];",
    ),
    "WritesInput": ("input-write", "input 'x'", COPY + "if (n > 0) x[0] += 1;", COPY),
    "SkipsTheLast": (
        "unwritten",
        "output 'y' has 1 of",
        "std::copy_n(x, n > 0 ? n - 1 : 0, y);",
        COPY,
    ),
    "Accumulates": (
        "unwritten",
        "output 'y'",
        "for (int64_t i = 0; i < n; ++i) y[i] ^= x[i] + 99;",
        COPY,
    ),
    "IgnoresBegin": (
        "split",
        "output 'y' differs",
        SHARDED.format("std::copy_n(x, end - begin, y + begin);"),
        SHARDED.format("std::copy(x + begin, x + end, y + begin);"),
    ),
    "CountsCores": (
        "split",
        "output 'y' differs",
        "std::fill_n(y, n, CpuKernelUtils::GetCPUNum(ctx));",
        COPY,
    ),
    "Shrinks": (
        "shape",
        "output 'y' was given shape",
        COPY + "shape->SetDimSizes({n / 2});",
        COPY + "shape->SetDimSizes({n});",
    ),
    "PassesItsBound": (
        "shape",
        "passes its bound",
        COPY + "shape->SetDimSizes({n + 1});",
        COPY + "shape->SetDimSizes({n / 2});",
    ),
    "ChangesRank": ("shape", "changes the rank", COPY + "shape->SetDimSizes({n, 1});", COPY),
    "WrongGetter": (
        "getter",
        "attribute 'scale'",
        COPY + 'ctx.GetAttr("scale")->GetInt();',
        COPY + 'ctx.GetAttr("scale")->GetFloat();',
    ),
    "Throws": ("exception", "left Compute: vector", COPY + "std::vector<int>().at(n);", COPY),
    "StartsAThread": (
        "thread",
        "started a thread",
        f"std::thread([&] {{ {COPY} }}).join();",
        SHARDED.format("std::copy(x + begin, x + end, y + begin);"),
    ),
    "Crashes": (
        "crash",
        "SIGSEGV",
        COPY + "if (n == 1) *static_cast<volatile int*>(nullptr) = 1;",
        COPY,
    ),
    "Hangs": ("hang", "did not end", COPY + "for (volatile int64_t left = n; left == 1;) {}", COPY),
    "RefusesAll": ("coverage", "no successful launch", "return 1;", COPY),
    "OnlyTiny": ("coverage", "all whose inputs pass 2", "if (n > 2) return 1;" + COPY, COPY),
    "OnlyEmpty": ("coverage", "x=int32", "if (n > 0) return 1;", COPY),
}
SANITIZER_BUGS = {
    "ReadsPastItsVector": (
        "sanitizer",
        "heap-buffer-overflow",
        COPY + "std::vector<int32_t> own(n + 1); volatile int32_t extra = own[n + 1]; (void)extra;",
        COPY,
    ),
    "CountsWithoutAtomics": (
        "race",
        "data race",
        "volatile int64_t done = 0;" + SHARDED.format("done = done + end - begin;") + COPY,
        "std::atomic<int64_t> done{0};" + SHARDED.format("done += end - begin;") + COPY,
    ),
    "Overflows": (
        "sanitizer",
        "signed integer overflow",
        COPY + "volatile int32_t top = INT32_MAX; top = top + 1;",
        COPY,
    ),
}
# Plain char is signed on x86-64 and unsigned on aarch64.
TARGET_BUGS = {
    "CharSign": (
        "target",
        "the host disagrees",
        "for (int64_t i = 0; i < n; ++i) y[i] = static_cast<char>(x[i]);",
        COPY,
    ),
}

PROTOTYPE = """
REG_OP({name})
    .INPUT(x, TensorType({{DT_INT32}}))
    .OUTPUT(y, TensorType({{DT_INT32}}))
    .ATTR(scale, Float, 1.0)
    .OP_END_FACTORY_REG({name})
"""
INFERENCE = """
IMPLEMT_COMMON_INFERFUNC(Same) {
  if (op.GetInputDescByName("x").GetShape().GetDimNum() != 1) return GRAPH_FAILED;
  return op.UpdateOutputDesc("y", op.GetInputDescByName("x"));
}
IMPLEMT_COMMON_INFERFUNC(AtMost) {
  if (Same(op) != GRAPH_SUCCESS) return GRAPH_FAILED;
  TensorDesc y = op.GetOutputDescByName("y");
  y.SetShapeRange({{0, y.GetShape().GetDim(0)}});
  y.SetShape(Shape(UNKNOWN_SHAPE));
  return op.UpdateOutputDesc("y", y);
}
"""
KERNEL = """
struct {name}Kernel : CpuKernel {{
  uint32_t Compute(CpuKernelContext& ctx) override {{
    auto* x = static_cast<int32_t*>(ctx.Input(0)->GetData());
    auto* y = static_cast<int32_t*>(ctx.Output(0)->GetData());
    const int64_t n = ctx.Input(0)->NumElements();
    const auto shape = ctx.Output(0)->GetTensorShape();
    {body}
    return 0;
  }}
}};
const char* k{name} = "{name}";
REGISTER_CPU_KERNEL(k{name}, {name}Kernel);
"""


def project_files(bugs):
    bodies = {name: bug[2] for name, bug in bugs.items()} | {
        f"{name}Mended": bug[3] for name, bug in bugs.items()
    }
    prototypes = "".join(PROTOTYPE.format(name=name) for name in bodies)
    registrations = "".join(
        f"COMMON_INFER_FUNC_REG({name}, {'AtMost' if 'Bound' in name else 'Same'});\n"
        for name in bodies
    )
    kernels = "".join(KERNEL.format(name=name, body=body) for name, body in bodies.items())
    includes = "".join(
        f"#include {header}\n"
        for header in (
            "<algorithm>",
            "<atomic>",
            "<thread>",
            '"cpu_kernel.h"',
            '"cpu_kernel_utils.h"',
        )
    )
    return {
        "op_proto/all.h": f'#include "graph/operator_reg.h"\nnamespace ge {{{prototypes}}}\n',
        "op_proto/all.cc": f'#include "all.h"\nnamespace ge {{{INFERENCE}{registrations}}}\n',
        "cpukernel/impl/all.cc": f"{includes}namespace aicpu {{{kernels}}}\n",
        "cpukernel/op_info_cfg/all.ini": "".join(
            f"[{name}]\nopInfo.engine=DNN_VM_AICPU\n" for name in bodies
        ),
    }
