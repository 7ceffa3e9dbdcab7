"""Pads the last two axes with a constant, a reflection, the edge or the opposite side."""

import numpy as np

DECLARATION = """
types: {T: [uint8, int32, float32]}
inputs:
  x: T[*batch, h, w]
  fill: optional T[]
attrs:
  top: {type: int = 0, min: 0}
  bottom: {type: int = 0, min: 0}
  left: {type: int = 0, min: 0}
  right: {type: int = 0, min: 0}
  mode: enum[constant, reflect, edge, wrap] = constant
require:
  something_to_repeat: mode == "constant" or (h > 0 and w > 0)
  reflection_fits: mode != "reflect" or (max(top, bottom) < h and max(left, right) < w)
outputs: {y: "T[*batch, top + h + bottom, left + w + right]"}
"""
INCLUDES = ["<algorithm>", "<cstring>"]
KERNEL = """
// Where position i of the padded axis comes from, or -1 for the constant.
int64_t Source(int64_t i, int64_t size, ModeChoice mode) {
  if (i >= 0 && i < size) return i;
  if (mode == ModeChoice::kReflect) return i < 0 ? -i : 2 * (size - 1) - i;
  if (mode == ModeChoice::kEdge) return i < 0 ? 0 : size - 1;
  if (mode == ModeChoice::kWrap) return (i % size + size) % size;
  return -1;
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.y.size() == 0) return Ok();
  const T fill = args.fill ? *args.fill->data() : T{0};
  const int64_t out_h = attrs.top + args.h + attrs.bottom;
  const int64_t out_w = attrs.left + args.w + attrs.right;
  const int64_t planes = args.y.size() / (out_h * out_w);
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (int64_t r = 0; r < out_h; ++r) {
      T* out = args.y.data() + (plane * out_h + r) * out_w;
      const int64_t row = Source(r - attrs.top, args.h, attrs.mode);
      if (row < 0) {
        std::fill_n(out, out_w, fill);
        continue;
      }
      for (int64_t c = 0; c < out_w; ++c) {
        const int64_t column = Source(c - attrs.left, args.w, attrs.mode);
        out[c] = column < 0 ? fill : args.x[(plane * args.h + row) * args.w + column];
      }
    }
  }
  return Ok();
}
"""


def reference(x, fill, top, bottom, left, right, mode):
    h, w = x.shape[-2:]
    if mode == "constant":
        shape = (*x.shape[:-2], top + h + bottom, left + w + right)
        y = np.full(shape, 0 if fill is None else fill, x.dtype)
        y[..., top : top + h, left : left + w] = x
        return y
    rows = np.pad(np.arange(h), (top, bottom), mode)
    columns = np.pad(np.arange(w), (left, right), mode)
    return x[..., rows[:, None], columns]


BUGS = {
    "PadReflectRepeatsFarEdge": (
        "the reflection at the far side is off by one, and repeats the edge",
        "2 * (size - 1) - i",
        "2 * size - 1 - i",
    ),
    "PadWrapsOnlyOnce": (
        "the remainder is negative when the leading padding is wider than the image",
        "(i % size + size) % size",
        "(i + size) % size",
    ),
    "PadFillsWithMemset": (
        "fills whole rows with memset, which repeats one byte of the value",
        "std::fill_n(out, out_w, fill);",
        "std::memset(out, static_cast<int>(fill), out_w * sizeof(T));",
    ),
}
