#include "generated/above.h"

#include <vector>

namespace opwright::ops::above {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  std::vector<int64_t> found;
  for (int64_t i = 0; i < args.n; ++i) {
    if (args.x[i] > args.threshold()) found.push_back(i);
  }
  const auto y = args.y.Allocate(found.size());
  const auto places = args.places.Allocate(found.size());
  for (int64_t i = 0; i < y.size(); ++i) y[i] = args.x[places[i] = found[i]];
  return Ok();
}

OPWRIGHT_DEFINE_ABOVE

}  // namespace opwright::ops::above
