#pragma once

#include <cstdint>

#include "opwright/base/span.h"

namespace opwright {

// Checks `count` coordinates of a sparse tensor of rank 1 or more. Index is int32_t or int64_t.
//
// Ends the launch with an error for one outside `shape` and, if `validate`, for indices that do not
// strictly increase. A row is one choice of all coordinates but the last; `rows`, unless null,
// receives each entry's row-major row number. Returns whether the rows are in order.
template <class Index>
bool CheckSparseIndices(const char* name, const Index* indices, int64_t count, Dims shape,
                        bool validate, int64_t* rows);

}  // namespace opwright
