#include "generated/head.h"

#include <algorithm>

namespace opwright::ops::head {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  std::copy_n(args.x.begin(), args.y.size(), args.y.begin());
  args.total() = 0;
  for (int64_t i = 0; i < args.n; ++i) args.total() += args.x(i, 0);
  return Ok();
}

OPWRIGHT_DEFINE_HEAD

}  // namespace opwright::ops::head
