#include "generated/stateless_random_binomial.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "opwright/algorithms/broadcast.h"
#include "opwright/kernel/buffer.h"
#include "random/binomial.h"

namespace opwright::ops::stateless_random_binomial {
namespace {

using binomial::Parameters;

// The method follows from arithmetic in T, as TensorFlow's does.
template <class T>
Parameters Reduce(ValueOf<T> count, ValueOf<T> probability) {
  const auto in_t = [](ValueOf<T> value) { return Element<T>::Load(Element<T>::Store(value)); };
  if (count <= 0 || probability <= 0) return {Parameters::kCertain, false, 0, 0};
  if (probability >= 1) return {Parameters::kCertain, false, count, 0};
  if (std::isnan(probability) || !std::isfinite(count))
    return {Parameters::kCertain, false, NAN, 0};
  const bool mirrored = probability > 0.5;
  const ValueOf<T> smaller = mirrored ? in_t(1 - probability) : probability;
  return {in_t(count * smaller) >= 10 ? Parameters::kRejection : Parameters::kInversion, mirrored,
          count, smaller};
}

template <class T>
Buffer<Parameters> ReduceAll(In<T> counts, In<T> probs, Dims shape) {
  Buffer<Parameters> reduced(In<T>(nullptr, shape).size());
  ForEachTile(counts.dims(), probs.dims(), shape, [&](const Tile& tile) {
    for (int64_t row = 0; row < tile.rows; ++row) {
      const auto load = [&](In<T> values, const Tile::Operand& operand, int64_t i) {
        return Load(values.data(),
                    operand.start + (row * operand.row_step) + (operand.repeats ? 0 : i));
      };
      for (int64_t i = 0; i < tile.length; ++i) {
        reduced[tile.out_start + (row * tile.length) + i] =
            Reduce<T>(load(counts, tile.a, i), load(probs, tile.b, i));
      }
    }
  });
  return reduced;
}

template <class Result>
Status DrawAll(const Philox& philox, const Buffer<Parameters>& parameters, Out<Result> output) {
  std::atomic<bool> any_nan{false};
  constexpr int64_t kRun = 1024;
  ParallelFor(output.size(), kRun, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += kRun) {
      const int64_t stop = std::min(begin + kRun, end);
      double draws[kRun];
      binomial::Draw(philox, parameters.data(), parameters.size(),
                     output.size() / parameters.size(), begin, stop, draws);
      for (int64_t i = begin; i < stop; ++i) {
        if (std::is_integral_v<Result> && std::isnan(draws[i - begin])) any_nan = true;
        Store(output.data(), i, Convert<Result>(draws[i - begin]));
      }
    }
  });
  if (!any_nan) return Ok();
  const auto is_nan = [](const Parameters& each) { return std::isnan(each.count); };
  return InvalidArgument(
      "element ", std::find_if(parameters.begin(), parameters.end(), is_nan) - parameters.begin(),
      " of counts and probs is NaN or an infinite count, for which an integer "
      "dtype has no result");
}

}  // namespace

template <class Index, class Seed, class T, class Result>
Status Run(const Attrs& /*attrs*/, const Args<Index, Seed, T, Result>& args) {
  if (args.output.size() == 0) return Ok();
  return DrawAll(Philox::FromSeeds(args.seed[0], args.seed[1]),
                 ReduceAll(args.counts, args.probs, args.parameter_dims), args.output);
}

OPWRIGHT_DEFINE_STATELESS_RANDOM_BINOMIAL

}  // namespace opwright::ops::stateless_random_binomial
