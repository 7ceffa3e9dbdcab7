#include "generated/check_numerics.h"

#include <atomic>
#include <cmath>
#include <limits>

#include "opwright/algorithms/elementwise.h"
#include "opwright/algorithms/vector_math.h"

namespace opwright::ops::check_numerics {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  using Stored = typename Element<T>::Stored;
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, std::make_unsigned_t<IntegerOf<T>>>;
  // Only infinities and NaN have every bit of the exponent set.
  const auto exponent =
      BitCast<Bits>(Element<T>::Store(std::numeric_limits<ValueOf<T>>::infinity()));
  std::atomic<bool> all_finite{true};
  ParallelFor(args.tensor.size(), kElementGrain, [&](int64_t begin, int64_t end) {
    const Bits highest = Vectorized([=, from = reinterpret_cast<const Stored*>(args.tensor.data()),
                                     to = reinterpret_cast<Stored*>(args.output.data())] {
      Bits seen = 0;
      for (int64_t i = begin; i < end; ++i) {
        const Stored value = from[i];
        const Bits bits = BitCast<Bits>(value) & exponent;
        seen = bits > seen ? bits : seen;
        to[i] = value;
      }
      return seen;
    });
    if (highest == exponent) all_finite = false;
  });
  for (int64_t i = 0; !all_finite && i < args.tensor.size(); ++i) {
    const double value = Load(args.tensor.data(), i);
    if (!std::isfinite(value)) {
      return InvalidArgument(attrs.message, ": input 'tensor' must be finite, but element ", i,
                             " is ", std::isnan(value) ? "NaN" : "Inf");
    }
  }
  return Ok();
}

OPWRIGHT_DEFINE_CHECK_NUMERICS

}  // namespace opwright::ops::check_numerics
