#include "generated/product_grad.h"

#include <complex>

namespace opwright::ops::product_grad {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const auto conjugate = [](T x) { return T(2 * std::real(x)) - x; };
  for (int64_t i = 0; i < args.n; ++i) {
    args.grad_a[i] = args.grad_y[i] * conjugate(args.b[i]);
    args.grad_b[i] = args.grad_y[i] * conjugate(args.a[i]);
  }
  return Ok();
}

OPWRIGHT_DEFINE_PRODUCT_GRAD

}  // namespace opwright::ops::product_grad
