#include "generated/above_grad.h"

#include <algorithm>

namespace opwright::ops::above_grad {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  std::fill(args.grad_x.begin(), args.grad_x.end(), T(0));
  for (int64_t i = 0; i < args.kept; ++i) args.grad_x[args.places[i]] += args.grad_y[i];
  return Ok();
}

OPWRIGHT_DEFINE_ABOVE_GRAD

}  // namespace opwright::ops::above_grad
