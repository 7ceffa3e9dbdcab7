#include "generated/product.h"

namespace opwright::ops::product {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  for (int64_t i = 0; i < args.n; ++i) args.y[i] = args.a[i] * args.b[i];
  return Ok();
}

OPWRIGHT_DEFINE_PRODUCT

}  // namespace opwright::ops::product
