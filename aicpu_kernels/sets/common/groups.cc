#include "sets/common/groups.h"

#include "opwright/algorithms/bisection.h"
#include "opwright/algorithms/sorting.h"
#include "opwright/algorithms/sparse_indices.h"

namespace opwright::sets {

int64_t CountGroups(Dims leading) {
  if (std::find(leading.begin(), leading.end(), 0) != leading.end()) return 0;
  int64_t count = 1;
  for (const int64_t dim : leading) {
    if (__builtin_mul_overflow(count, dim, &count)) {
      Fail(InvalidArgument("the leading dimensions ", leading,
                           " make more sets than int64 can count"));
    }
  }
  return count;
}

Groups Groups::Dense(int64_t size, int64_t width) {
  Groups groups;
  groups.size_ = size;
  groups.width_ = size == 0 ? 0 : width;
  return groups;
}

Groups Groups::Sparse(const char* name, In<int64_t> indices, Dims shape, bool validate) {
  Groups groups;
  if (indices.dim(0) == 0) return groups;
  const auto rank = static_cast<int>(shape.size());
  groups.size_ = indices.dim(0);
  if (rank > 2) groups.computed_keys_ = Buffer<int64_t>(groups.size_);
  groups.keys_ = rank > 2 ? groups.computed_keys_.data() : indices.data();
  groups.stride_ = rank > 2 ? 1 : 2;

  if (!CheckSparseIndices(name, indices.data(), groups.size_, shape, validate,
                          groups.computed_keys_.data())) {
    groups.SortByGroup();
  }
  return groups;
}

void Groups::SortByGroup() {
  const Buffer<Keyed> entries(size_);
  for (int64_t entry = 0; entry < size_; ++entry) entries[entry] = {keys_[entry * stride_], entry};
  SortByKey(entries.data(), size_);
  order_ = Buffer<int64_t>(size_);
  computed_keys_.Reserve(size_);
  for (int64_t i = 0; i < size_; ++i) {
    computed_keys_[i] = entries[i].key;
    order_[i] = entries[i].position;
  }
  keys_ = computed_keys_.data();
  stride_ = 1;
}

int64_t Groups::Start(int64_t group) const {
  if (keys_ == nullptr || group == 0) return group * width_;
  if (keys_[(size_ - 1) * stride_] < group) return size_;
  return LowerBound(0, size_, group, [this](int64_t i) { return keys_[i * stride_]; });
}

}  // namespace opwright::sets
