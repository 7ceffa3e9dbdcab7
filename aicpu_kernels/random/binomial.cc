#include "random/binomial.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "opwright/algorithms/vector_math.h"

namespace opwright::binomial {
namespace {

constexpr int kBatch = Blocks::kCapacity;
constexpr int kVector = 8;
// Blocks that TensorFlow sets aside for each draw.
constexpr uint64_t kInversionBlocks = 42;
constexpr uint64_t kRejectionBlocks = 256;

// Draws in progress, field by field. Each round gives every one a block, and finishes some.
struct Lanes {
  void Add(int position, uint64_t first_block, double trials, double parameter) {
    slot[size] = position;
    offset[size] = first_block;
    count[size] = trials;
    rate[size] = parameter;
    waited[size] = 0;
    result[size++] = 0;
  }

  // step(lanes, lane, u, v) takes two uniforms, and sets `result` and `finished`. The lanes that go
  // on move `advance` blocks along their streams.
  template <class Step>
  void Round(const Philox& philox, double* draws, uint64_t advance, Step step) {
    Blocks blocks;
    philox.Gather(offset, size, blocks);
    const int lanes = (size + kVector - 1) / kVector * kVector;
    for (int i = size; i < lanes; ++i) Move(0, i);
    Vectorized([this, &blocks, lanes, step] {
      for (int i = 0; i < lanes; ++i) {
        step(*this, i, UnitDouble(blocks.word[2][i], blocks.word[3][i]),
             UnitDouble(blocks.word[0][i], blocks.word[1][i]));
      }
    });
    const int stepped = std::exchange(size, 0);
    for (int i = 0; i < stepped; ++i) {
      draws[slot[i]] = result[i];
      offset[i] += advance;
      Move(i, size);
      size += finished[i] == 0 ? 1 : 0;
    }
  }

  void Move(int from, int to) {
    slot[to] = slot[from];
    offset[to] = offset[from];
    count[to] = count[from];
    rate[to] = rate[from];
    waited[to] = waited[from];
    result[to] = result[from];
  }

  int size = 0;
  int slot[kBatch];
  uint64_t offset[kBatch];
  alignas(64) double count[kBatch];
  // The probability p for rejection, and log(1 - p) for inversion.
  alignas(64) double rate[kBatch];
  alignas(64) double waited[kBatch];
  alignas(64) double result[kBatch];
  alignas(64) double finished[kBatch];
};

// Counts the geometric waits for a success that fit in `count` trials.
inline void InversionStep(Lanes& lanes, int i, double u, double v) {
  const auto wait = [&](double uniform) {
    return uniform > 0 ? std::ceil(Log(uniform) / lanes.rate[i]) : HUGE_VAL;
  };
  const double first = lanes.waited[i] + wait(u);
  const double second = first + wait(v);
  lanes.waited[i] = second;
  lanes.result[i] += (first > lanes.count[i] ? 0.0 : 1.0) + (second > lanes.count[i] ? 0.0 : 1.0);
  lanes.finished[i] = second > lanes.count[i] ? 1 : 0;
}

// What Stirling's formula lacks of log(k!). Its series is too rough for the first ten.
using Tails = std::array<double, 10>;

Tails ExactTails() {
  Tails tails{};
  double factorial = 1;
  for (size_t i = 0; i < tails.size(); factorial *= static_cast<double>(++i)) {
    const auto k = static_cast<double>(i);
    tails[i] =
        std::log(factorial) - ((k + 0.5) * std::log(k + 1)) + (k + 1) - (0.5 * std::log(2 * M_PI));
  }
  return tails;
}

inline double Tail(const Tails& exact, double k) {
  const double inverse = 1 / (k + 1);
  double tail = inverse * Polynomial(inverse * inverse, 1. / 12, -1. / 360, 1. / 1260);
  for (int i = 9; i >= 0; --i) tail = k < i + 1 && k <= 9 ? exact[i] : tail;
  return tail;
}

// One attempt of Hörmann's transformed rejection with a squeeze (BTRS, 1993).
template <bool kOnlySqueeze>
inline void RejectionStep(const Tails& tails, Lanes& lanes, int i, double u, double v) {
  const double n = lanes.count[i];
  const double p = lanes.rate[i];
  const double spread = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + (2.53 * spread);
  const double a = -0.0873 + (0.0248 * b) + (0.01 * p);
  const double centred = u - 0.5;
  const double margin = 0.5 - std::fabs(centred);
  const double k = std::floor((((2 * a / margin) + b) * centred) + ((n * p) + 0.5));
  const auto one_if = [](bool condition) { return condition ? 1.0 : 0.0; };
  lanes.result[i] = k;
  lanes.finished[i] = one_if(margin >= 0.07) * one_if(v <= 0.92 - (4.2 / b));
  if (kOnlySqueeze) return;

  const double mode = std::floor((n + 1) * p);
  const double odds = p / (1 - p);
  const double height = Log(v * ((2.83 + (5.1 / b)) * spread) / ((a / (margin * margin)) + b));
  const double density = ((mode + 0.5) * Log((mode + 1) / (odds * (n - mode + 1)))) +
                         ((n + 1) * Log((n - mode + 1) / (n - k + 1))) +
                         ((k + 0.5) * Log(odds * (n - k + 1) / (k + 1))) + Tail(tails, mode) +
                         Tail(tails, n - mode) - Tail(tails, k) - Tail(tails, n - k);
  lanes.finished[i] += one_if(k >= 0) * one_if(k <= n) * one_if(height <= density);
}

}  // namespace

void Draw(const Philox& philox, const Parameters* parameters, int64_t batch, int64_t samples,
          int64_t begin, int64_t end, double* draws) {
  static const Tails exact_tails = ExactTails();
  Lanes inverting;
  Lanes rejecting;
  int64_t member = begin % batch;
  int64_t sample = begin / batch;
  double last_probability = 0;
  double log_failure = 0;
  for (; begin < end; begin += kBatch, draws += kBatch) {
    const auto length = static_cast<int>(std::min<int64_t>(kBatch, end - begin));
    const Parameters* chosen[kBatch];
    for (int i = 0; i < length; ++i) {
      const Parameters& each = *(chosen[i] = parameters + member);
      // TensorFlow numbers the draws by parameter first.
      const uint64_t number = (member * samples) + sample;
      if (each.method == Parameters::kRejection) {
        rejecting.Add(i, kRejectionBlocks * number, each.count, each.probability);
      } else if (each.method == Parameters::kInversion) {
        if (std::exchange(last_probability, each.probability) != each.probability) {
          // For the least subnormal the logarithm rounds to 0, and no wait would ever end.
          log_failure = std::min(Log1p(-each.probability), -each.probability);
        }
        inverting.Add(i, kInversionBlocks * number, each.count, log_failure);
      } else {
        draws[i] = each.count;
      }
      if (++member == batch) {
        member = 0;
        ++sample;
      }
    }
    while (inverting.size > 0) {
      inverting.Round(philox, draws, 1, [](auto&&... arguments) { InversionStep(arguments...); });
    }
    // The squeeze settles most draws without a logarithm. The others then use the same block.
    if (rejecting.size > 2 * kVector) {
      rejecting.Round(philox, draws, 0,
                      [](auto&&... arguments) { RejectionStep<true>(Tails(), arguments...); });
    }
    while (rejecting.size > 0) {
      rejecting.Round(philox, draws, 1, [tails = exact_tails](auto&&... arguments) {
        RejectionStep<false>(tails, arguments...);
      });
    }
    for (int i = 0; i < length; ++i)
      draws[i] = chosen[i]->mirrored ? chosen[i]->count - draws[i] : draws[i];
  }
}

}  // namespace opwright::binomial
