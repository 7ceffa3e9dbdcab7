"""A matrix product in tiles, with an optional bias and an optionally transposed right side."""

import numpy as np

DECLARATION = """
inputs:
  a: float32[m, depth]
  b: float32[b_rows, b_columns]
  bias: optional float32[bias_size]
attrs: {transpose_b: bool = false}
let:
  n: b_rows if transpose_b else b_columns
require:
  depths_agree: depth == (b_columns if transpose_b else b_rows)
  bias_fits: bias is None or bias.shape[0] == n
outputs: {c: "float32[m, n]"}
"""
INCLUDES = ["<algorithm>", '"opwright/kernel/buffer.h"']
KERNEL = """
constexpr int64_t kTile = 32;
constexpr int64_t kDepthTile = 128;

Status Run(const Attrs& attrs, const Args& args) {
  if (args.c.size() == 0) return Ok();
  const int64_t m = args.m, n = args.n, depth = args.depth;
  const int64_t row_tiles = (m + kTile - 1) / kTile;
  const int64_t column_tiles = (n + kTile - 1) / kTile;
  ParallelFor(row_tiles * column_tiles, 1, [&](int64_t begin, int64_t end) {
    Buffer<double> sums(kTile * kTile);
    Buffer<float> panel(kDepthTile * kTile);
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t i0 = tile / column_tiles * kTile;
      const int64_t j0 = tile % column_tiles * kTile;
      const int64_t rows = std::min(kTile, m - i0), columns = std::min(kTile, n - j0);
      std::fill(sums.begin(), sums.end(), 0.0);
      for (int64_t p0 = 0; p0 < depth; p0 += kDepthTile) {
        const int64_t steps = std::min(kDepthTile, depth - p0);
        for (int64_t p = 0; p < steps; ++p) {
          for (int64_t j = 0; j < columns; ++j) {
            panel[p * kTile + j] =
                attrs.transpose_b ? args.b(j0 + j, p0 + p) : args.b(p0 + p, j0 + j);
          }
        }
        for (int64_t i = 0; i < rows; ++i) {
          for (int64_t p = 0; p < steps; ++p) {
            const double left = args.a(i0 + i, p0 + p);
            for (int64_t j = 0; j < columns; ++j) {
              sums[i * kTile + j] += left * panel[p * kTile + j];
            }
          }
        }
      }
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < columns; ++j) {
          const double bias = args.bias ? (*args.bias)[j0 + j] : 0.0;
          args.c(i0 + i, j0 + j) = static_cast<float>(sums[i * kTile + j] + bias);
        }
      }
    }
  });
  return Ok();
}
"""


def reference(a, b, bias, transpose_b):
    with np.errstate(all="ignore"):
        right = (b.T if transpose_b else b).astype(np.float64)
        c = np.zeros((a.shape[0], right.shape[1]))
        for p in range(a.shape[1] if c.size else 0):
            c += np.outer(a[:, p].astype(np.float64), right[p])
        return (c if bias is None else c + bias).astype(np.float32)


BUGS = {
    "ProductBiasWithoutTileOffset": (
        "indexes the bias by the column within the tile",
        "(*args.bias)[j0 + j]",
        "(*args.bias)[j]",
    ),
    "ProductTransposedPanelWithoutOffset": (
        "packs a transposed panel without the offset of its depth tile",
        "args.b(j0 + j, p0 + p)",
        "args.b(j0 + j, p)",
    ),
    "ProductZeroDepthUnwritten": (
        "returns early for empty inputs, although a zero depth still has an output to fill",
        "if (args.c.size() == 0) return Ok();",
        "if (args.a.size() == 0 || args.b.size() == 0) return Ok();",
    ),
}
