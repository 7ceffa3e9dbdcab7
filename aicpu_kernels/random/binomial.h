// Binomial draws that follow TensorFlow's stream.
#pragma once

#include <cstdint>

#include "opwright/algorithms/random.h"

namespace opwright::binomial {

// One pair of parameters, reduced to a probability of at most one half.
struct Parameters {
  enum Method { kCertain, kInversion, kRejection };

  Method method;
  // The draw counts failures, and the result is `count` less that.
  bool mirrored;
  // For kCertain, the result itself.
  double count;
  double probability;
};

// Writes draws[i] for the output positions in [begin, end). The output has `samples` rows, each of
// one draw for each of the `batch` parameters.
void Draw(const Philox& philox, const Parameters* parameters, int64_t batch, int64_t samples,
          int64_t begin, int64_t end, double* draws);

}  // namespace opwright::binomial
