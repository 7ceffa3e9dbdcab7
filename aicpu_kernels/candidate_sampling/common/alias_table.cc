#include "candidate_sampling/common/alias_table.h"

#include <algorithm>
#include <cfloat>

#include "opwright/kernel.h"

namespace opwright::sampling {
namespace {

// Large tables miss the cache, so entries are fetched this many draws ahead.
constexpr int64_t kLookAhead = 48;
constexpr int64_t kCachedColumns = 1 << 16;

}  // namespace

AliasTable::AliasTable(Buffer<float> weights)
    : columns_(weights.size()), modulus_(static_cast<uint32_t>(weights.size())) {
  double sum = 0;
  for (const float weight : weights) sum += weight;
  if (sum == 0) Fail(InvalidArgument("every weight is 0, so no id can be drawn"));
  if (sum > FLT_MAX) Fail(InvalidArgument("the weights sum to ", sum, ", which overflows float32"));
  PairColumns(weights, sum);

  probabilities_ = std::move(weights);
  ParallelFor(range(), 32768, [&](int64_t begin, int64_t end) {
    Vectorized([=, values = probabilities_.data()] {
      for (int64_t id = begin; id < end; ++id) values[id] = static_cast<float>(values[id] / sum);
    });
  });
}

AliasTable::AliasTable(int64_t range, StateReader& reader)
    : modulus_(static_cast<uint32_t>(range)) {
  StateReader::Expect(reader.words_left() / 2 >= static_cast<uint64_t>(range), "it ends early");
  columns_ = Buffer<Column>(range);
  probabilities_ = Buffer<float>(range);
  for (int64_t id = 0; id < range; ++id) {
    columns_[id] = BitCast<Column>(reader.Read());
    probabilities_[id] = BitCast<float>(static_cast<uint32_t>(reader.Read()));
    StateReader::Expect(
        columns_[id].alias < range && probabilities_[id] >= 0 && probabilities_[id] <= 1,
        "its table of weights is damaged");
    drawable_ += probabilities_[id] > 0 ? 1 : 0;
  }
}

void AliasTable::Save(StateWriter& writer) const {
  for (int64_t id = 0; id < range(); ++id) {
    writer.Write(BitCast<uint64_t>(columns_[id]));
    writer.Write(BitCast<uint32_t>(probabilities_[id]));
  }
}

// TensorFlow keeps stacks of the columns below and above the mean, and pops the highest id from
// each. A large column that falls below the mean is the very next small one. So two cursors that
// walk down the ids meet the same pairs, with no stack and no array of doubles.
void AliasTable::PairColumns(const Buffer<float>& weights, double sum) {
  const auto size = static_cast<float>(weights.size());
  const auto height = [&](int64_t id) {
    const float product = weights[id] * size;
    return (product <= FLT_MAX ? double{product} : double{weights[id]} * size) / sum;
  };
  const auto next = [&](int64_t id, bool small) {
    do {
      --id;
    } while (id >= 0 && (height(id) < 1) != small);
    return id;
  };
  const auto keep_whole = [&](int64_t id) { columns_[id] = {1, static_cast<uint32_t>(id)}; };

  drawable_ = weights.size();
  int64_t large = next(weights.size(), false);
  double large_height = large >= 0 ? height(large) : 0;
  int64_t last_large =
      large >= 0 ? large : std::max_element(weights.begin(), weights.end()) - weights.begin();
  for (int64_t small = next(weights.size(), true); small >= 0; small = next(small, true)) {
    int64_t filling = small;
    double filled = height(small);
    if (large < 0 && weights[small] > 0) {
      keep_whole(small);
      continue;
    }
    drawable_ -= static_cast<float>(filled) == 0 ? 1 : 0;
    if (large < 0) {
      // Rounding has used up the large columns. An id of weight zero must still never be drawn.
      columns_[small] = {0, static_cast<uint32_t>(last_large)};
      continue;
    }
    while (true) {
      columns_[filling] = {static_cast<float>(filled), static_cast<uint32_t>(large)};
      large_height -= 1 - filled;
      if (large_height >= 1) break;
      filling = last_large = large;
      filled = large_height;
      large = next(large, false);
      if (large < 0) {
        keep_whole(filling);
        break;
      }
      large_height = height(large);
    }
  }
  for (; large >= 0; large = next(large, false)) keep_whole(large);
}

void AliasTable::Resolve(const uint32_t* words, int64_t* ids, int64_t count) const {
  Vectorized(
      [=, modulus = modulus_, columns = columns_.data(), cached = range() <= kCachedColumns] {
        for (int64_t i = 0; i < count; ++i) ids[i] = modulus.Of(words[(2 * i) + 1]);
        for (int64_t i = 0; i < count; ++i) {
          if (!cached && i + kLookAhead < count) __builtin_prefetch(columns + ids[i + kLookAhead]);
          const int64_t id = ids[i];
          const Column column = columns[id];
          // A mask, since a branch here would be mispredicted.
          const int64_t keep = UnitFloat(words[2 * i]) < column.cut ? -1 : 0;
          ids[i] = column.alias ^ ((id ^ column.alias) & keep);
        }
      });
}

void AliasTable::ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                                const CountRule& rule) const {
  const float* const probabilities = probabilities_.data();
  for (int64_t i = 0; i < count; ++i) counts[i] = probabilities[ids[i]];
  rule.Apply(counts, count);
}

void AliasTable::LabelCounts(const int64_t* labels, float* counts, int64_t first, int64_t count,
                             const CountRule& rule) const {
  const float* const probabilities = probabilities_.data();
  const int64_t size = range();
  for (int64_t i = first; i < first + count; ++i)
    counts[i] = probabilities[IndexBelow(labels[i], size)];
  rule.Apply(counts + first, count);
}

}  // namespace opwright::sampling
