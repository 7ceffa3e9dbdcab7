#include "opwright/algorithms/ordering.h"

namespace opwright::internal {
namespace {

constexpr auto kComesFirst = [](Keyed a, Keyed b) {
  return a.key != b.key ? a.key < b.key : a.position < b.position;
};

}  // namespace

int64_t KeepLeast(Keyed* items, int64_t count, int64_t k) {
  std::nth_element(items, items + k - 1, items + count, kComesFirst);
  return items[k - 1].key;
}

void SortByKeyAndPosition(Keyed* items, int64_t count) {
  std::sort(items, items + count, kComesFirst);
}

}  // namespace opwright::internal
