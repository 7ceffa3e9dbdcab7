#include "generated/add_n.h"

#include <algorithm>

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::add_n {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  // Short runs, so that the memory system streams all inputs at once.
  constexpr int64_t kRun = 256;
  const auto terms = static_cast<int64_t>(args.inputs.size());
  ParallelFor(args.sum.size(), 1 + (2 * kElementGrain / terms), [&](int64_t begin, int64_t end) {
    Vectorized([=, inputs = args.inputs.data(), sum = args.sum.data()] {
      for (int64_t start = begin; start < end; start += kRun) {
        const int64_t length = std::min(kRun, end - start);
        ValueOf<T> totals[kRun];
        const T* term = inputs[0].data() + start;
        for (int64_t i = 0; i < length; ++i) totals[i] = Load(term, i);
        for (int64_t k = 1; k < terms; ++k) {
          term = inputs[k].data() + start;
          for (int64_t i = 0; i < length; ++i)
            totals[i] = Wrapping(totals[i]) + Wrapping(Load(term, i));
        }
        T* const target = sum + start;
        for (int64_t i = 0; i < length; ++i) Store(target, i, totals[i]);
      }
    });
  });
  return Ok();
}

OPWRIGHT_DEFINE_ADD_N

}  // namespace opwright::ops::add_n
