// NumPy's broadcasting of two operands, as tiles of rows that are each one simple loop.
#pragma once

#include <cstdint>

#include "opwright/base/span.h"

namespace opwright {

struct Tile {
  struct Operand {
    int64_t start;
    int64_t row_step;
    // One element serves the whole row. At most one operand repeats.
    bool repeats;
  };

  Operand a;
  Operand b;
  int64_t out_start;
  int64_t rows;
  int64_t length;
};

namespace internal {

void ForEachTile(Dims a, Dims b, Dims out, void (*function)(const void*, const Tile&),
                 const void* work);

}  // namespace internal

// Calls work(tile), in parallel, on tiles that together cover the output once.
template <class Work>
void ForEachTile(Dims a, Dims b, Dims out, const Work& work) {
  const auto call = [](const void* erased, const Tile& tile) {
    (*static_cast<const Work*>(erased))(tile);
  };
  internal::ForEachTile(a, b, out, call, &work);
}

}  // namespace opwright
