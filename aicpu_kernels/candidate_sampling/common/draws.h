// From random words to class ids, in TensorFlow's order.
#pragma once

#include <cstdint>

#include "opwright/algorithms/random.h"
#include "opwright/kernel/buffer.h"

namespace opwright::sampling {

// Which words of the stream make one draw. A bounded word below `reject_below` is skipped, and the
// next takes its place.
struct DrawRule {
  enum Layout { kBounded32, kBounded64, kFreeThenBounded32 };

  int words() const { return layout == kBounded32 ? 1 : 2; }

  Layout layout;
  uint64_t reject_below;
};

// For draws of layout kBounded64: each pair of words, low half first, modulo `divisor`.
void Remainders(const uint32_t* words, int64_t* remainders, int64_t count, uint64_t divisor);

// Turns a probability into an expected count, given how the sample was drawn.
struct CountRule {
  // In place. Probabilities too small for a normal float give zero, as in TensorFlow.
  void Apply(float* values, int64_t count) const;

  int64_t sampled;
  int64_t draws;
  bool unique;
};

class Distribution {
 public:
  virtual ~Distribution() = default;

  virtual int64_t range() const = 0;
  virtual DrawRule rule() const = 0;
  // The ids that the accepted words of `count` draws stand for.
  virtual void Resolve(const uint32_t* words, int64_t* ids, int64_t count) const = 0;
  virtual void ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                              const CountRule& rule) const = 0;
  // The same for `count` labels from position `first` on. Another thread may be changing them.
  virtual void LabelCounts(const int64_t* labels, float* counts, int64_t first, int64_t count,
                           const CountRule& rule) const {
    ExpectedCounts(labels + first, counts + first, count, rule);
  }
  // Draws, or counts, that are worth handing to another core.
  virtual int64_t grain() const { return 4096; }
};

// One call's draws, in order.
class Draws {
 public:
  static constexpr int64_t kMaxBatch = 32768;

  Draws(const Distribution& distribution, const Philox& philox)
      : distribution_(distribution), rule_(distribution.rule()), philox_(philox) {}

  // The next `count` ids, at most kMaxBatch.
  void Next(int64_t* ids, int64_t count);
  // Takes back all but the first `count` draws of the last batch.
  void KeepOnly(int64_t count);
  uint64_t words_used() const { return position_; }

 private:
  const uint32_t* AcceptWords(int64_t count);

  const Distribution& distribution_;
  DrawRule rule_;
  Philox philox_;
  uint64_t position_ = 0;
  uint64_t batch_start_ = 0;
  Buffer<uint32_t> words_;
};

}  // namespace opwright::sampling
