#include "candidate_sampling/common/draws.h"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cstring>

#include "opwright/algorithms/modulus.h"
#include "opwright/algorithms/vector_math.h"
#include "opwright/kernel/parallel.h"

namespace opwright::sampling {
namespace {

constexpr int64_t kChunkWords = 64;
constexpr int64_t kChunksPerCore = 128;

inline uint32_t Smallest(const uint32_t* words, int64_t count) {
  uint32_t smallest = UINT32_MAX;
  OPWRIGHT_KEEP_LOOP
  for (int64_t i = 0; i < count; ++i) smallest = std::min(smallest, words[i]);
  return smallest;
}

// Words from this up cannot be part of a rejected attempt.
uint32_t SafeFrom(const DrawRule& rule) {
  if (rule.reject_below == 0 || rule.layout != DrawRule::kBounded64) return rule.reject_below;
  return (rule.reject_below >> 32) + 1;
}

// Closes the gaps that rejected attempts leave in words[kept, end). Returns the new end.
int64_t DropRejected(const DrawRule& rule, uint32_t* words, int64_t kept, int64_t end) {
  return Vectorized([=]() mutable {
    constexpr int64_t kRun = 32;
    const uint32_t safe_from = SafeFrom(rule);
    for (int64_t next = kept; next < end;) {
      const int64_t stop = std::min(next + kRun, end);
      if (stop - next == kRun && Smallest(words + next, kRun) >= safe_from) {
        uint32_t run[kRun];
        std::memcpy(run, words + next, sizeof run);
        std::memcpy(words + kept, run, sizeof run);
        next += kRun;
        kept += kRun;
      } else if (rule.layout == DrawRule::kBounded64) {
        for (; next < stop; next += 2) {
          const uint64_t value = uint64_t{words[next + 1]} << 32 | words[next];
          std::memcpy(words + kept, &value, sizeof value);
          kept += value >= rule.reject_below ? 2 : 0;
        }
      } else {
        const int64_t has_free_word = rule.layout == DrawRule::kFreeThenBounded32 ? 1 : 0;
        for (; next < stop; ++next) {
          const uint32_t word = words[next];
          words[kept] = word;
          kept += (word >= safe_from ? 1 : 0) | (has_free_word & ~kept);
        }
      }
    }
    return kept;
  });
}

// Up to this divisor, the product of two remainders is exact in a double.
constexpr uint64_t kExactInDoubles = uint64_t{1} << 26;

// No vector unit has the high half of a 64-bit product, but all have doubles.
void SmallRemainders(const uint32_t* words, int64_t* remainders, int64_t count, uint64_t divisor) {
  Vectorized([=, size = static_cast<double>(divisor)] {
    const double inverse = 1 / size;
    const auto centred = [=](double x) {
      return x - (size * (((x * inverse) + kRoundingShift) - kRoundingShift));
    };
    const auto to_double = [](uint64_t word) {
      return BitCast<double>(word | BitCast<uint64_t>(0x1p52)) - 0x1p52;
    };
    const double carry = centred(0x1p32);
    for (int64_t i = 0; i < count; ++i) {
      uint64_t value = 0;
      std::memcpy(&value, words + (2 * i), sizeof value);
      const double rest =
          centred((centred(to_double(value >> 32)) * carry) + to_double(value & UINT32_MAX));
      remainders[i] = BitCast<int64_t>((rest < 0 ? rest + size : rest) + kRoundingShift) -
                      BitCast<int64_t>(kRoundingShift);
    }
  });
}

}  // namespace

void Remainders(const uint32_t* words, int64_t* remainders, int64_t count, uint64_t divisor) {
  if (divisor <= kExactInDoubles) return SmallRemainders(words, remainders, count, divisor);
  Vectorized([=, modulus = Modulus<uint64_t>(divisor)] {
    for (int64_t i = 0; i < count; ++i) {
      uint64_t value = 0;
      std::memcpy(&value, words + (2 * i), sizeof value);
      remainders[i] = static_cast<int64_t>(modulus.Of(value));
    }
  });
}

void CountRule::Apply(float* values, int64_t count) const {
  const auto trials = static_cast<float>(draws);
  if (draws == sampled) {
    const float cap = unique ? 1.0F : FLT_MAX;
    Vectorized([=] {
      for (int64_t i = 0; i < count; ++i) {
        const float expected = (values[i] < FLT_MIN ? 0.0F : values[i]) * trials;
        values[i] = expected < cap ? expected : cap;
      }
    });
    return;
  }
  Vectorized([=] {
    for (int64_t i = 0; i < count; ++i) {
      const float p = values[i] < FLT_MIN ? 0.0F : values[i];
      values[i] = 0.0F - Expm1(trials * Log1p(-p));
    }
  });
}

const uint32_t* Draws::AcceptWords(int64_t count) {
  const int64_t needed = count * rule_.words();
  uint32_t* const words = words_.Reserve(needed);
  const uint32_t safe_from = SafeFrom(rule_);
  for (int64_t kept = 0; kept < needed;) {
    const int64_t missing = needed - kept;
    std::atomic<bool> suspect{false};
    ParallelFor(
        (missing + kChunkWords - 1) / kChunkWords, kChunksPerCore,
        [&](int64_t first_chunk, int64_t last_chunk) {
          const int64_t begin = first_chunk * kChunkWords;
          const int64_t length = std::min(last_chunk * kChunkWords, missing) - begin;
          uint32_t* const part = words + kept + begin;
          philox_.Read(position_ + begin, part, length);
          if (safe_from > 0 && Vectorized([=] { return Smallest(part, length); }) < safe_from) {
            suspect.store(true, std::memory_order_relaxed);
          }
        });
    position_ += missing;
    kept = suspect ? DropRejected(rule_, words, kept, needed) : needed;
  }
  return words;
}

void Draws::Next(int64_t* ids, int64_t count) {
  batch_start_ = position_;
  const uint32_t* words = AcceptWords(count);
  ParallelFor(count, distribution_.grain(), [&](int64_t begin, int64_t end) {
    distribution_.Resolve(words + (begin * rule_.words()), ids + begin, end - begin);
  });
}

void Draws::KeepOnly(int64_t count) {
  position_ = batch_start_;
  AcceptWords(count);
}

}  // namespace opwright::sampling
