#include "generated/right_shift.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::right_shift {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  MapPair(args.x, args.y, args.z, [](T x, T y) {
    constexpr T kWidest = (8 * sizeof(T)) - 1;
    const T at_least_0 = y > 0 ? y : 0;
    return x >> (at_least_0 < kWidest ? at_least_0 : kWidest);
  });
  return Ok();
}

OPWRIGHT_DEFINE_RIGHT_SHIFT

}  // namespace opwright::ops::right_shift
