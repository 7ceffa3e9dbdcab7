// A set operation on one pair of rows of strings.
#pragma once

#include "opwright/kernel/tensor.h"
#include "sets/common/operation.h"

namespace opwright::sets {

// Writes the result to `out` in the order of unsigned bytes, and returns its end.
String* CombineStrings(Operation operation, Row<String> a, Row<String> b, String* out);

}  // namespace opwright::sets
