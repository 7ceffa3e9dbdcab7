#include "generated/truncated_normal.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "opwright/algorithms/random.h"
#include "opwright/algorithms/vector_math.h"

namespace opwright::ops::truncated_normal {
namespace {

// TensorFlow sets this many words aside for each output, and this many blocks for each of a call.
constexpr uint64_t kReservedPerOutput = 256;
constexpr int kBatch = Blocks::kCapacity;

// Outputs come in groups, each from a stream of its own. One block gives a group's worth of values.
template <class Real>
constexpr int kGroup = sizeof(Real) == 4 ? 4 : 2;

template <class Real>
struct Polar {
  Real uniform;
  Real angle;
};

template <class Real>
inline Polar<Real> PolarOf(const Blocks& blocks, int lane, int pair) {
  const auto word = [&](int k) { return blocks.word[k][lane]; };
  const auto unit = [&](int k) -> Real {
    if constexpr (sizeof(Real) == 4) {
      return UnitFloat(word((2 * pair) + k));
    } else {
      return UnitDouble(word(2 * k), word((2 * k) + 1));
    }
  };
  const Real uniform = unit(0);
  return {uniform < Real(1e-7) ? Real(1e-7) : uniform, static_cast<Real>(2 * M_PI * unit(1))};
}

// Box and Muller's transform of each block.
template <class Real>
void MakeNormals(const Blocks& blocks, int count, Real (&normals)[kGroup<Real>][kBatch]) {
  const int lanes = (count + 15) / 16 * 16;
  for (int pair = 0; pair < kGroup<Real> / 2; ++pair) {
    Real* __restrict const first = normals[2 * pair];
    Real* __restrict const second = normals[(2 * pair) + 1];
    const auto is_borderline = [](Real value) {
      return std::fabs(std::fabs(value) - 2) < Real(2e-5);
    };
    const auto doubtful = Vectorized([=, &blocks] {
      IntegerOf<Real> found = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        const Polar<Real> polar = PolarOf<Real>(blocks, lane, pair);
        const Real radius = std::sqrt(-2 * Log(polar.uniform));
        const SineAndCosine<Real> direction = SinCos(polar.angle);
        const Real x = direction.sine * radius;
        const Real y = direction.cosine * radius;
        first[lane] = x;
        second[lane] = y;
        found |= (is_borderline(x) ? 1 : 0) | (is_borderline(y) ? 1 : 0);
      }
      return found;
    });
    // Which values are kept decides all later ones, so the C library settles the close calls.
    for (int lane = 0; doubtful != 0 && lane < count; ++lane) {
      if (!is_borderline(first[lane]) && !is_borderline(second[lane])) continue;
      const Polar<Real> polar = PolarOf<Real>(blocks, lane, pair);
      const auto radius = static_cast<Real>(std::sqrt(-2 * std::log(double{polar.uniform})));
      first[lane] = std::sin(polar.angle) * radius;
      second[lane] = std::cos(polar.angle) * radius;
    }
  }
}

// Fills `count` groups, from group number `first` on. Each has room for twice its size.
template <class Real>
void DrawGroups(const Philox& philox, int64_t first, int count,
                Real (&groups)[kBatch][2 * kGroup<Real>]) {
  int unfinished[kBatch];
  int filled[kBatch];
  std::iota(unfinished, unfinished + count, 0);
  std::fill_n(filled, count, 0);
  for (uint64_t round = 0; count > 0; ++round) {
    uint64_t offsets[kBatch];
    for (int i = 0; i < count; ++i) {
      offsets[i] =
          ((first + unfinished[i]) * (kGroup<Real> * kReservedPerOutput / kWordsPerBlock)) + round;
    }
    Blocks blocks;
    philox.Gather(offsets, count, blocks);
    alignas(64) Real normals[kGroup<Real>][kBatch];
    MakeNormals(blocks, count, normals);

    const int drawn = std::exchange(count, 0);
    for (int i = 0; i < drawn; ++i) {
      const int group = unfinished[i];
      int kept = filled[group];
      for (int k = 0; k < kGroup<Real>; ++k) {
        groups[group][kept] = normals[k][i];
        kept += std::fabs(normals[k][i]) < 2 ? 1 : 0;
      }
      filled[group] = kept;
      unfinished[count] = group;
      count += kept < kGroup<Real> ? 1 : 0;
    }
  }
}

}  // namespace

struct State : RandomState {
  using RandomState::RandomState;
};

template <class Index, class T>
Status Run(const Attrs& /*attrs*/, const Args<Index, T>& args, State& state) {
  using Real = ValueOf<T>;
  const Philox philox = state.stream().Current();
  const Out<T> output = args.output;
  ParallelFor((output.size() + kGroup<Real> - 1) / kGroup<Real>, 1024,
              [&](int64_t begin, int64_t end) {
                for (int64_t first = begin; first < end; first += kBatch) {
                  const auto count = static_cast<int>(std::min<int64_t>(kBatch, end - first));
                  Real groups[kBatch][2 * kGroup<Real>];
                  DrawGroups(philox, first, count, groups);
                  Real values[kBatch * kGroup<Real>];
                  for (int i = 0; i < count; ++i)
                    std::copy_n(groups[i], kGroup<Real>, values + (i * kGroup<Real>));
                  const int64_t start = first * kGroup<Real>;
                  const int64_t length =
                      std::min<int64_t>(int64_t{count} * kGroup<Real>, output.size() - start);
                  Vectorized([=, &values, target = output.data() + start] {
                    for (int64_t i = 0; i < length; ++i) Store(target, i, values[i]);
                  });
                }
              });
  state.stream().Advance(__uint128_t{kReservedPerOutput} * output.size());
  return Ok();
}

OPWRIGHT_DEFINE_TRUNCATED_NORMAL

}  // namespace opwright::ops::truncated_normal
