#pragma once

#include <cstdint>
#include <vector>

#include "opwright/kernel/buffer.h"
#include "opwright/kernel/tensor.h"

namespace opwright::sampling {

struct SeenId {
  int64_t id;
  uint64_t times;
};

// How often each id was seen, as a tree of running sums with sixteen children to a node. Every id
// also counts once for free, which the tree does not store. A sparse tree has nodes only on the way
// to ids that were seen; a dense one has them all, and needs no links.
template <class Count>
class CountTree {
 public:
  CountTree(int64_t range, bool dense);

  // Whether a dense tree would be the better home, once `more` ids are added to the `seen` so far.
  bool ShouldBeDense(int64_t more, uint64_t seen) const;
  // After it, adding these ids cannot fail.
  void Reserve(const int64_t* ids, int64_t count);
  void Add(const int64_t* ids, int64_t count, Count times);

  // Replaces each position in [0, range + total seen) by the id whose share covers it.
  void Locate(int64_t* positions, int64_t count) const;
  void Probabilities(const int64_t* ids, float* probabilities, int64_t count, float total) const;
  // The ids that were seen, ascending.
  std::vector<SeenId> Entries() const;

  bool dense() const { return dense_; }

 private:
  static constexpr int kBits = 4;
  static constexpr int kFanOut = 1 << kBits;

  // sums[k] is what was seen under children 0 to k.
  struct alignas(64) Node {
    Count sums[kFanOut];
  };
  struct Links {
    uint32_t child[kFanOut];
  };
  struct Level {
    std::vector<Node> sparse_nodes;
    std::vector<Links> links;
    Node* nodes = nullptr;
  };

  // Level 0 holds the leaves. In a sparse level, node 0 stands for every node that is missing.
  int64_t Child(int level, int64_t node, int digit) const {
    return dense_ ? (node * kFanOut) + digit : levels_[level].links[node].child[digit];
  }
  int64_t Root() const { return dense_ ? 0 : 1; }
  int64_t SparseLeafOf(int64_t id) const;
  static int Digit(int64_t id, int level) {
    return static_cast<int>(id >> (kBits * level)) & (kFanOut - 1);
  }
  static Count Before(const Node& node, int digit) {
    return node.sums[(digit - 1) & (kFanOut - 1)] & (digit == 0 ? 0 : ~Count{0});
  }
  static Count Share(const Node& node, int digit) { return node.sums[digit] - Before(node, digit); }
  template <bool kDense>
  void AddToLevels(int lowest, int highest, const int64_t* ids, int64_t count, Count times);
  template <bool kDense>
  void LocateBatch(int64_t* positions, int count) const;
  void Collect(int level, int64_t node, int64_t prefix, std::vector<SeenId>& entries) const;

  int64_t range_;
  bool dense_;
  std::vector<Level> levels_;
  Buffer<char> dense_storage_;
};

extern template class CountTree<uint32_t>;
extern template class CountTree<uint64_t>;

}  // namespace opwright::sampling
