"""Quantizes to int8 with a scale and zero point per channel; ties go to even, and NaN as 0 does."""

import numpy as np

DECLARATION = """
inputs:
  x: float32[batch, channels, length]
  scale: float32[channels]
  zero_point: optional int8[channels]
outputs: {y: "int8[batch, channels, length]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", '"opwright/kernel/element.h"']
KERNEL = """
Status Run(const Attrs& /*attrs*/, const Args& args) {
  if (args.y.size() == 0) return Ok();
  const int64_t length = args.length;
  const int64_t grain = std::max<int64_t>(1, 4096 / length);
  ParallelFor(args.batch * args.channels, grain, [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) {
      const int64_t c = r % args.channels;
      const float scale = args.scale[c];
      const float zero = args.zero_point ? (*args.zero_point)[c] : 0;
      for (int64_t i = r * length; i < (r + 1) * length; ++i) {
        float q = std::nearbyint(args.x[i] / scale);
        if (std::isnan(q)) q = 0;
        args.y[i] = static_cast<int8_t>(std::clamp(q + zero, -128.0f, 127.0f));
      }
    }
  });
  return Ok();
}
"""


def reference(x, scale, zero_point):
    zero = 0 if zero_point is None else zero_point[:, None]
    q = np.nan_to_num(np.rint(x / scale[:, None]))
    return np.clip(q + zero, -128, 127).astype(np.int8)


BUGS = {
    "QuantizeTiesAwayFromZero": (
        "rounds halves away from zero, and not to even",
        "std::nearbyint(",
        "std::round(",
    ),
    "QuantizeCastsBeforeClamp": (
        "casts to int32 before it clamps, so a huge positive value gives -128",
        "std::clamp(q + zero, -128.0f, 127.0f)",
        "std::clamp(static_cast<int32_t>(q + zero), -128, 127)",
    ),
    "QuantizeChannelRestartsInShard": (
        "counts channels from the start of the thread's range",
        "r % args.channels",
        "(r - begin) % args.channels",
    ),
}
