"""Average pooling of NCHW images, with padding and a ceiling mode as PyTorch has them."""

import numpy as np

DECLARATION = """
inputs: {x: "float32[batch, channels, h, w]"}
attrs:
  window_h: {type: int = 2, min: 1}
  window_w: {type: int = 2, min: 1}
  stride_h: {type: int = 1, min: 1}
  stride_w: {type: int = 1, min: 1}
  pad: {type: int = 0, min: 0}
  ceil_mode: bool = false
  count_pad: bool = true
require:
  image_not_empty: h > 0 and w > 0
  steps_are_modest: max(window_h, window_w, stride_h, stride_w) <= 65536
  pad_within_half: 2 * pad <= min(window_h, window_w)
  window_fits: window_h <= h + 2 * pad and window_w <= w + 2 * pad
let:
  steps_h: (h + 2 * pad - window_h + (stride_h - 1 if ceil_mode else 0)) // stride_h
  steps_w: (w + 2 * pad - window_w + (stride_w - 1 if ceil_mode else 0)) // stride_w
  out_h: min(steps_h, (h + pad - 1) // stride_h) + 1
  out_w: min(steps_w, (w + pad - 1) // stride_w) + 1
outputs: {y: "float32[batch, channels, out_h, out_w]"}
"""
INCLUDES = ["<algorithm>"]
KERNEL = """
Status Run(const Attrs& attrs, const Args& args) {
  if (args.y.size() == 0) return Ok();
  const int64_t h = args.h, w = args.w, pad = attrs.pad;
  for (int64_t plane = 0; plane < args.batch * args.channels; ++plane) {
    const float* x = args.x.data() + plane * h * w;
    float* y = args.y.data() + plane * args.out_h * args.out_w;
    for (int64_t oh = 0; oh < args.out_h; ++oh) {
      for (int64_t ow = 0; ow < args.out_w; ++ow) {
        int64_t top = oh * attrs.stride_h - pad;
        int64_t left = ow * attrs.stride_w - pad;
        int64_t bottom = std::min(top + attrs.window_h, h + pad);
        int64_t right = std::min(left + attrs.window_w, w + pad);
        const int64_t padded_area = (bottom - top) * (right - left);
        top = std::max<int64_t>(top, 0);
        left = std::max<int64_t>(left, 0);
        bottom = std::min(bottom, h);
        right = std::min(right, w);
        double sum = 0;
        for (int64_t r = top; r < bottom; ++r) {
          for (int64_t c = left; c < right; ++c) sum += x[r * w + c];
        }
        const int64_t area = attrs.count_pad ? padded_area : (bottom - top) * (right - left);
        y[oh * args.out_w + ow] = static_cast<float>(sum / area);
      }
    }
  }
  return Ok();
}
"""


def reference(x, window_h, window_w, stride_h, stride_w, pad, ceil_mode, count_pad):
    def spans(size, window, stride):
        steps = (size + 2 * pad - window + (stride - 1 if ceil_mode else 0)) // stride
        starts = np.arange(min(steps, (size + pad - 1) // stride) + 1) * stride - pad
        stops = np.minimum(starts + window, size + pad)
        first, last = np.maximum(starts, 0), np.minimum(stops, size)
        return first, last - first, stops - starts if count_pad else last - first

    top, height, rows_counted = spans(x.shape[2], window_h, stride_h)
    left, width, columns_counted = spans(x.shape[3], window_w, stride_w)
    total = np.zeros((*x.shape[:2], len(top), len(left)))
    with np.errstate(all="ignore"):
        for r in range(height.max()):
            rows = x.take(top + r, 2, mode="clip")
            for c in range(width.max()):
                inside = np.outer(r < height, c < width)
                total += np.where(inside, rows.take(left + c, 3, mode="clip"), 0)
        return (total / np.outer(rows_counted, columns_counted)).astype(np.float32)


BUGS = {
    "PoolCountsOverhang": (
        "divides by the whole window where the ceiling mode makes it overhang the padding",
        "padded_area = (bottom - top) * (right - left);",
        "padded_area = attrs.window_h * attrs.window_w;",
    ),
    "PoolHeightStrideForWidth": (
        "a copied line still uses the vertical stride for the columns",
        "ow * attrs.stride_w - pad",
        "ow * attrs.stride_h - pad",
    ),
    "PoolRightEdgeInPadding": (
        "does not clip the window to the image's right edge, so padding reads the next row",
        "        right = std::min(right, w);\n",
        "",
    ),
}
