"""A 1-d convolution (cross-correlation) with stride, dilation and zero padding."""

import numpy as np

DECLARATION = """
inputs:
  x: float32[batch, channels, n]
  w: float32[filters, channels, k]
attrs:
  stride: {type: int = 1, min: 1}
  dilation: {type: int = 1, min: 1}
  pad: {type: int = 0, min: 0}
require:
  has_taps: k > 0
  window_fits: (k - 1) * dilation < n + 2 * pad
let: {m: (n + 2 * pad - (k - 1) * dilation - 1) // stride + 1}
outputs: {y: "float32[batch, filters, m]"}
"""
INCLUDES = ["<algorithm>", "<vector>"]
KERNEL = """
Status Run(const Attrs& attrs, const Args& args) {
  if (args.y.size() == 0) return Ok();
  const int64_t k = args.k, depth = args.channels * k;
  const int64_t grain = std::max<int64_t>(1, 16384 / (depth * args.filters + 1));
  const auto work = [&](int64_t begin, int64_t end) {
    std::vector<float> patch(depth);
    for (int64_t p = begin; p < end; ++p) {
      const int64_t b = p / args.m, o = p % args.m;
      for (int64_t c = 0; c < args.channels; ++c) {
        for (int64_t t = 0; t < k; ++t) {
          const int64_t at = o * attrs.stride + t * attrs.dilation - attrs.pad;
          patch[c * k + t] = at >= 0 && at < args.n ? args.x(b, c, at) : 0.0f;
        }
      }
      for (int64_t f = 0; f < args.filters; ++f) {
        const float* w = args.w.data() + f * depth;
        float sum = 0;
        for (int64_t j = 0; j < depth; ++j) sum += patch[j] * w[j];
        args.y(b, f, o) = sum;
      }
    }
  };
  ParallelFor(args.batch * args.m, grain, work);
  return Ok();
}
"""


def reference(x, w, stride, dilation, pad):
    x = np.pad(x, [(0, 0), (0, 0), (pad, pad)])
    span = (w.shape[2] - 1) * dilation + 1
    windows = np.lib.stride_tricks.sliding_window_view(x, span, axis=2)
    return np.einsum("bcok,fck->bfo", windows[:, :, ::stride, ::dilation], w)


BUGS = {
    "ConvSharedPatch": (
        "the scratch patch is hoisted out of the loop, and so shared by the threads",
        "const auto work = [&](int64_t begin, int64_t end) {\n    std::vector<float> patch(depth);",
        "std::vector<float> patch(depth);\n  const auto work = [&](int64_t begin, int64_t end) {",
    ),
    "ConvPointwiseIgnoresPad": (
        "a shortcut for one tap and stride 1 forgets the padding",
        "at = o * attrs.stride",
        "at = k == 1 && attrs.stride == 1 ? o : o * attrs.stride",
    ),
    "ConvFixedPatchBuffer": (
        "keeps the patch in 1024 floats on the stack, which channels * k may exceed",
        "std::vector<float> patch(depth);",
        "float patch[1024];",
    ),
}
