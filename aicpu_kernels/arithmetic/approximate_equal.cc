#include "generated/approximate_equal.h"

#include <cmath>

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::approximate_equal {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  Generate(args.z, [x = args.x.data(), y = args.y.data(), tolerance = T{attrs.tolerance}](
                       int64_t i) { return std::fabs(x[i] - y[i]) < tolerance; });
  return Ok();
}

OPWRIGHT_DEFINE_APPROXIMATE_EQUAL

}  // namespace opwright::ops::approximate_equal
