#include "sets/common/groups.h"

#include <atomic>
#include <numeric>

namespace opwright::sets {
namespace {

constexpr int64_t kIndexGrain = 16384;

// What a scan of the indices can find, as bits.
constexpr uint64_t kOutOfRange = 1;
constexpr uint64_t kGroupsOutOfOrder = 2;
constexpr uint64_t kNotIncreasing = 4;

bool Outside(int64_t coordinate, int64_t dim) {
  return static_cast<uint64_t>(coordinate) >= static_cast<uint64_t>(dim);
}

// With a constant rank of 2 or 3, the loops over axes unroll and the one over entries vectorises.
template <class Rank>
uint64_t Scan(const int64_t* indices, Rank rank, Dims shape, int64_t begin, int64_t end,
              int64_t* keys) {
  return Vectorized([=] {
    const auto key_of = [=](int64_t entry) {
      uint64_t key = 0;
      for (int axis = 0; axis < rank - 1; ++axis)
        key = (key * shape[axis]) + indices[(entry * rank) + axis];
      return static_cast<int64_t>(key);
    };
    const auto range_faults = [=](int64_t entry) {
      uint64_t faults = 0;
      for (int axis = 0; axis < rank; ++axis) {
        faults |= Outside(indices[(entry * rank) + axis], shape[axis]) ? kOutOfRange : 0;
      }
      return faults;
    };
    uint64_t faults = begin == 0 ? range_faults(0) : 0;
    for (int64_t entry = std::max<int64_t>(begin, 1); entry < end; ++entry) {
      const int64_t key = key_of(entry);
      const int64_t previous = key_of(entry - 1);
      const int64_t last = (entry * rank) + rank - 1;
      const uint64_t behind = indices[last] <= indices[last - rank] ? kNotIncreasing : 0;
      faults |= range_faults(entry) | (key == previous ? behind : 0) |
                (key < previous ? kGroupsOutOfOrder | kNotIncreasing : 0);
    }
    for (int64_t entry = begin; rank > 2 && entry < end; ++entry) keys[entry] = key_of(entry);
    return faults;
  });
}

Status DescribeFault(const char* name, In<int64_t> indices, Dims shape, bool validate) {
  const auto row = [&](int64_t entry) { return Dims(&indices(entry, 0), shape.size()); };
  for (int64_t entry = 0; entry < indices.dim(0); ++entry) {
    const Dims index = row(entry);
    for (int64_t axis = 0; axis < shape.size(); ++axis) {
      if (Outside(index[axis], shape[axis])) {
        return InvalidArgument(name, "[", entry, "] is ", index, ", which is outside the shape ",
                               shape);
      }
    }
    if (!validate || entry == 0) continue;
    const Dims before = row(entry - 1);
    if (!std::lexicographical_compare(before.begin(), before.end(), index.begin(), index.end())) {
      const bool repeated = std::equal(before.begin(), before.end(), index.begin());
      return InvalidArgument(name, "[", entry, "] is ", index,
                             repeated ? ", which repeats " : ", which is out of order after ",
                             before,
                             "; indices must strictly increase unless validate_indices is false");
    }
  }
  return InvalidArgument(name, " changed during the call");
}

}  // namespace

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

  std::atomic<uint64_t> faults{0};
  ParallelFor(groups.size_, kIndexGrain, [&](int64_t begin, int64_t end) {
    const auto scan = [&](auto known_rank) {
      const uint64_t found =
          Scan(indices.data(), known_rank, shape, begin, end, groups.computed_keys_.data());
      if (found != 0) faults |= found;
    };
    if (rank == 2) return scan(std::integral_constant<int, 2>());
    if (rank == 3) return scan(std::integral_constant<int, 3>());
    scan(rank);
  });
  if ((faults & (validate ? kOutOfRange | kNotIncreasing : kOutOfRange)) != 0) {
    Fail(DescribeFault(name, indices, shape, validate));
  }
  if ((faults & kGroupsOutOfOrder) != 0) groups.SortByGroup();
  return groups;
}

void Groups::SortByGroup() {
  const auto key_of = [keys = keys_, stride = stride_](int64_t entry) {
    return keys[entry * stride];
  };
  order_ = Buffer<int64_t>(size_);
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(),
            [=](int64_t a, int64_t b) { return key_of(a) < key_of(b); });
  Buffer<int64_t> sorted(size_);
  std::transform(order_.begin(), order_.end(), sorted.begin(), key_of);
  computed_keys_ = std::move(sorted);
  keys_ = computed_keys_.data();
  stride_ = 1;
}

int64_t Groups::Start(int64_t group) const {
  if (keys_ == nullptr || group == 0) return group * width_;
  if (keys_[(size_ - 1) * stride_] < group) return size_;
  int64_t low = 0;
  for (int64_t high = size_; low < high;) {
    const int64_t middle = low + ((high - low) / 2);
    if (keys_[middle * stride_] < group) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace opwright::sets
