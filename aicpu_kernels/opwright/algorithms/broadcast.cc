#include "opwright/algorithms/broadcast.h"

#include <algorithm>

#include "opwright/algorithms/elementwise.h"
#include "opwright/shape/shape.h"

namespace opwright::internal {
namespace {

struct Axis {
  int64_t size;
  int64_t a_step;
  int64_t b_step;
};

// The output's axes from the innermost out, with neighbours that broadcast alike merged. There are
// always at least two.
struct Axes {
  Axes(Dims a, Dims b, Dims out) {
    int64_t a_step = 1;
    int64_t b_step = 1;
    for (int64_t back = 1; back <= out.size(); ++back) {
      const int64_t size = out[out.size() - back];
      if (size == 1) continue;
      const bool in_a = back <= a.size() && a[a.size() - back] != 1;
      const bool in_b = back <= b.size() && b[b.size() - back] != 1;
      if (count > 0 && (items[count - 1].a_step != 0) == in_a &&
          (items[count - 1].b_step != 0) == in_b) {
        items[count - 1].size *= size;
      } else {
        items[count++] = {size, in_a ? a_step : 0, in_b ? b_step : 0};
      }
      a_step *= in_a ? size : 1;
      b_step *= in_b ? size : 1;
      elements *= size;
    }
    while (count < 2) items[count++] = {1, 1, 1};
  }

  // The largest tile that starts at `position` and ends by `end`.
  Tile TileAt(int64_t position, int64_t end) const {
    const Axis& inner = items[0];
    const Axis& outer = items[1];
    Tile tile = {
        {0, outer.a_step, inner.a_step == 0}, {0, outer.b_step, inner.b_step == 0}, position, 1, 0};
    int64_t rest = position;
    for (int k = 0; k < count; ++k) {
      const int64_t index = rest % items[k].size;
      rest /= items[k].size;
      tile.a.start += index * items[k].a_step;
      tile.b.start += index * items[k].b_step;
    }
    tile.length = std::min(inner.size - (position % inner.size), end - position);
    if (tile.length == inner.size) {
      tile.rows = std::min(outer.size - (position / inner.size % outer.size),
                           (end - position) / inner.size);
    }
    return tile;
  }

  Axis items[kMaxRank];
  int count = 0;
  int64_t elements = 1;
};

}  // namespace

void ForEachTile(Dims a, Dims b, Dims out, void (*function)(const void*, const Tile&),
                 const void* work) {
  if (std::find(out.begin(), out.end(), 0) != out.end()) return;
  const Axes axes(a, b, out);
  ParallelFor(axes.elements, kElementGrain, [&](int64_t begin, int64_t end) {
    while (begin < end) {
      const Tile tile = axes.TileAt(begin, end);
      function(work, tile);
      begin += tile.rows * tile.length;
    }
  });
}

}  // namespace opwright::internal
