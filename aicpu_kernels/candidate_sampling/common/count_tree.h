// How often each id was seen, as trees of running sums with sixteen children to a node.
//
// Every id also counts once for free, which neither tree stores. A draw is a position among all the
// counts, and goes down the tree with one vector comparison at each level.
#pragma once

#include <cstdint>
#include <vector>

#include "opwright/base/simd.h"
#include "opwright/kernel/buffer.h"

namespace opwright::sampling {

struct SeenId {
  int64_t id;
  uint64_t times;
};

constexpr int kDigitBits = 4;
constexpr int kFanOut = 1 << kDigitBits;

// sums[k] is what was seen under children 0 to k.
template <class Count>
struct alignas(64) RunningSums {
  Count Before(int digit) const {
    return sums[(digit - 1) & (kFanOut - 1)] & (digit == 0 ? 0 : ~Count{0});
  }
  Count Share(int digit) const { return sums[digit] - Before(digit); }

  Count sums[kFanOut];
};

// What adding `times` under each child adds to a node's sums.
template <class Count>
struct Steps {
  explicit Steps(Count times) {
    for (int digit = 0; digit < kFanOut; ++digit) {
      OPWRIGHT_KEEP_LOOP
      for (int k = 0; k < kFanOut; ++k) by_digit[digit][k] = k >= digit ? times : 0;
    }
  }

  void AddTo(RunningSums<Count>& node, int digit) const {
    Count* const sums = node.sums;
    OPWRIGHT_IN_REGISTERS
    for (int k = 0; k < kFanOut; ++k) sums[k] += by_digit[digit][k];
  }

  alignas(64) Count by_digit[kFanOut][kFanOut];
};

// Draws go down a tree this many at a time, so that their cache misses overlap.
constexpr int kBatch = 64;

// For each of `count` draws, rounded up to four, how many children k it has passed(draw, k). Adding
// across a vector is slow, so four draws share one sum, with a byte each.
template <class Count, class Passed>
inline void CountPassed(int count, uint8_t* digits, const Passed& passed) {
  for (int first = 0; first < count; first += 4) {
    Count four = 0;
    OPWRIGHT_IN_REGISTERS
    for (int k = 0; k < kFanOut; ++k) {
      const auto one = [&](int i) { return passed(first + i, k) ? Count{1} << (8 * i) : 0; };
      four += one(0) | one(1) | one(2) | one(3);
    }
    std::memcpy(digits + first, &four, 4);
  }
}

// A place for every id of the range, and so no search for one. It is for ranges that are small or
// well covered, where it is about twice as fast as SparseTree.
template <class Count>
class DenseTree {
 public:
  static int64_t BytesFor(int64_t range) { return range * sizeof(Count) * kFanOut / (kFanOut - 1); }

  explicit DenseTree(int64_t range);

  // Both trees have the functions from here on.
  // Gives the place of each id, which holds until the next call. After it, Add cannot fail.
  void Reserve(const int64_t* ids, int64_t* places, int64_t count) {
    std::copy_n(ids, count, places);
  }
  void Add(const int64_t* places, int64_t count, Count times);

  // Replaces each position in [0, range + total seen) by the id whose share covers it.
  void Locate(int64_t* positions, int64_t count) const;
  void Probabilities(const int64_t* ids, float* probabilities, int64_t count, float total) const;
  // The same for ids that were reserved, with no search.
  void ProbabilitiesAt(const int64_t* places, float* probabilities, int64_t count,
                       float total) const {
    Probabilities(places, probabilities, count, total);
  }
  // The ids that were seen, ascending.
  std::vector<SeenId> Entries() const;
  int64_t bytes() const { return storage_.size(); }

 private:
  using Node = RunningSums<Count>;

  void AddToLevels(int lowest, int highest, const int64_t* ids, int64_t count, Count times);
  void LocateBatch(int64_t* positions, int count) const;

  int64_t range_;
  // The leaves come first.
  std::vector<Node*> levels_;
  Buffer<char> storage_;
};

// A B+ tree of the ids that were seen, at 10 to 25 bytes for each, however large the range.
template <class Count>
class SparseTree {
 public:
  explicit SparseTree(int64_t range);

  void Reserve(const int64_t* ids, int64_t* places, int64_t count);
  void Add(const int64_t* places, int64_t count, Count times);

  void Locate(int64_t* positions, int64_t count) const;
  void Probabilities(const int64_t* ids, float* probabilities, int64_t count, float total) const;
  void ProbabilitiesAt(const int64_t* places, float* probabilities, int64_t count,
                       float total) const;
  std::vector<SeenId> Entries() const;
  int64_t bytes() const;

  int64_t ids() const { return ids_; }

 private:
  // ends[k] is one past the highest id under child k. The range's last id is always there, so every
  // id has a child to go to. Unused children repeat the last one's end and sum.
  struct Node : RunningSums<Count> {
    uint32_t ends[kFanOut];
  };
  struct Children {
    uint32_t nodes[kFanOut];
  };
  struct Level {
    std::vector<Node> nodes;
    // Leaves have none.
    std::vector<Children> children;
    // A place is a node's number times kFanOut, plus a child's. This is each node's in the level
    // above.
    std::vector<uint32_t> parents;
  };

  // Gives the place at which each id is or would be.
  void Find(const int64_t* ids, int64_t* places, int64_t count) const;
  template <bool kWithSums>
  void Descend(Count* keys, uint32_t* places, int count) const;
  bool Holds(int64_t place, int64_t id) const {
    return levels_[0].nodes[place / kFanOut].ends[place % kFanOut] == id + 1;
  }
  void Insert(int64_t id, int64_t place);
  void Split(size_t level, uint32_t number);
  // Puts a child before the one at `place`, and gives it `share` of that one's count.
  void InsertChild(size_t level, uint32_t place, uint32_t end, Count share, uint32_t child);
  // Tells a node's children where they are.
  void Adopt(size_t level, uint32_t number);

  std::vector<Level> levels_;
  int64_t ids_ = 0;
};

}  // namespace opwright::sampling
