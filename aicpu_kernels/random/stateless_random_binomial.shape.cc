#include "generated/shapes/stateless_random_binomial.h"

namespace opwright::ops::stateless_random_binomial {

Status EndWithParameters(const Attrs& /*attrs*/, const Inputs& /*in*/, const Symbols& symbols,
                         Outputs& /*out*/) {
  Checker check;
  const Shape parameters = check.Broadcast(symbols.count_dims, symbols.prob_dims);
  for (int back = 1; back <= parameters.rank(); ++back) {
    if (check.Violates(At(symbols.dims, -back) == At(parameters, -back))) {
      return InvalidArgument("input 'shape' holds ", symbols.dims.ToString(),
                             ", but must end with ", parameters.ToString(),
                             ", the shape that counts and probs broadcast to");
    }
  }
  return check.status();
}

}  // namespace opwright::ops::stateless_random_binomial
