#pragma once

#include <cstdint>

#include "candidate_sampling/common/draws.h"
#include "opwright/algorithms/modulus.h"
#include "opwright/kernel/buffer.h"

namespace opwright::sampling {

// Walker's alias method, with TensorFlow's rounding and pairing so that it draws the same ids.
class AliasTable final : public Distribution {
 public:
  // The weights are finite and not negative. Ends the launch with an error if their sum is zero or
  // overflows float32.
  explicit AliasTable(Buffer<float> weights);
  AliasTable(int64_t range, StateReader& reader);
  void Save(StateWriter& writer) const;

  // How many ids can ever be drawn.
  int64_t drawable() const { return drawable_; }
  int64_t bytes() const { return range() * static_cast<int64_t>(sizeof(Column) + sizeof(float)); }

  int64_t range() const override { return probabilities_.size(); }
  int64_t grain() const override { return 2048; }
  DrawRule rule() const override { return {DrawRule::kFreeThenBounded32, modulus_.biased_words()}; }
  void Resolve(const uint32_t* words, int64_t* ids, int64_t count) const override;
  void ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                      const CountRule& rule) const override;
  void LabelCounts(const int64_t* labels, float* counts, int64_t first, int64_t count,
                   const CountRule& rule) const override;

 private:
  // A column keeps its own id with probability `cut`.
  struct Column {
    float cut;
    uint32_t alias;
  };

  void PairColumns(const Buffer<float>& weights, double sum);

  Buffer<Column> columns_;
  Buffer<float> probabilities_;
  Modulus<uint32_t> modulus_;
  int64_t drawable_ = 0;
};

}  // namespace opwright::sampling
