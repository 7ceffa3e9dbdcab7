#include "candidate_sampling/common/sampler.h"

#include <algorithm>

#include "candidate_sampling/common/seen_ids.h"

namespace opwright::sampling {
namespace {

// TensorFlow sets this much of the stream aside for each sampled id.
constexpr uint64_t kReservedBlocksPerId = 512;
// A unique sample gives up after kBaseDrawLimit + kDrawLimitPerId * num_sampled draws.
constexpr int64_t kBaseDrawLimit = int64_t{1} << 28;
constexpr int64_t kDrawLimitPerId = 1024;

struct Progress {
  int64_t kept = 0;
  int64_t draws = 0;
};

// Moves the new ids of a batch to the sample, until it is full.
template <class Seen>
Progress KeepNew(const Seen& seen, const int64_t* batch, int64_t count, Out<int64_t> sample,
                 Progress from) {
  return Vectorized([=, &seen] {
    int64_t kept = from.kept;
    int64_t next = 0;
    // No run of this length can overfill the sample, so its loop needs no second test.
    while (const int64_t run = std::min(count - next, sample.size() - kept)) {
      for (const int64_t stop = next + run; next < stop; ++next) {
        const int64_t id = batch[next];
        sample[kept] = id;
        kept += seen.Insert(id) ? 1 : 0;
      }
    }
    return Progress{kept, from.draws + next};
  });
}

template <class Seen>
Progress DrawUnique(Draws& draws, const Seen& seen, Out<int64_t> sample, uint64_t reserved_words) {
  const int64_t limit = kBaseDrawLimit + (kDrawLimitPerId * sample.size());
  Buffer<int64_t> batch;
  Progress progress;
  double draws_per_new_id = 1;
  while (progress.kept < sample.size() && progress.draws < limit) {
    const double guess = static_cast<double>(sample.size() - progress.kept) * draws_per_new_id;
    const int64_t count =
        (static_cast<int64_t>(std::min<double>(guess, Draws::kMaxBatch)) + 31) & ~31;
    draws.Next(batch.Reserve(count), count);
    const Progress before =
        std::exchange(progress, KeepNew(seen, batch.data(), count, sample, progress));
    // The exact end matters only if it lies past the reserved words.
    if (progress.kept == sample.size() && draws.words_used() > reserved_words) {
      draws.KeepOnly(progress.draws - before.draws);
    }
    draws_per_new_id = 1.2 * static_cast<double>(count) /
                       std::max(static_cast<double>(progress.kept - before.kept), 0.5);
  }
  return progress;
}

Progress Draw(Draws& draws, int64_t range, const Request& request, uint64_t reserved_words) {
  const Out<int64_t> sample = request.sampled;
  if (!request.unique) {
    for (int64_t done = 0; done < sample.size(); done += Draws::kMaxBatch) {
      draws.Next(sample.data() + done, std::min(sample.size() - done, Draws::kMaxBatch));
    }
    return {sample.size(), sample.size()};
  }
  // Bits are faster while clearing them costs less than the draws.
  if (range / 8 <= std::max<int64_t>(8192, std::min<int64_t>(64 * sample.size(),
                                                             (16 * sample.size()) + (1 << 19)))) {
    return DrawUnique(draws, SeenBits(range), sample, reserved_words);
  }
  return DrawUnique(draws, SeenTable(sample.size()), sample, reserved_words);
}

void FillCounts(const Distribution& distribution, const Request& request, const CountRule& rule) {
  constexpr int64_t kInCache = 1024;
  const int64_t labels = request.labels.size();
  ParallelFor(labels + rule.sampled, 2 * distribution.grain(), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin, stop = std::min(end, labels); i < stop; i += kInCache) {
      distribution.LabelCounts(request.labels.data(), request.label_counts.data(), i,
                               std::min(stop - i, kInCache), rule);
    }
    for (int64_t i = std::max<int64_t>(begin - labels, 0); i < end - labels; i += kInCache) {
      distribution.ExpectedCounts(&request.sampled[i], &request.sampled_counts[i],
                                  std::min(end - labels - i, kInCache), rule);
    }
  });
}

}  // namespace

Status Sample(const Distribution& distribution, RandomStream& stream, const Request& request) {
  const int64_t wanted = request.sampled.size();
  const uint64_t reserved_words = kReservedBlocksPerId * kWordsPerBlock * wanted;
  Draws draws(distribution, stream.Current());
  const Progress progress = Draw(draws, distribution.range(), request, reserved_words);
  if (progress.kept < wanted) {
    return InvalidArgument("num_sampled is ", wanted, " with unique set, but ", progress.draws,
                           " draws, the limit, gave only ", progress.kept,
                           " distinct ids; the others are too unlikely");
  }
  FillCounts(distribution, request, {wanted, progress.draws, request.unique});
  const uint64_t words = std::max(reserved_words, draws.words_used());
  stream.Advance((words + kWordsPerBlock - 1) / kWordsPerBlock);
  return Ok();
}

}  // namespace opwright::sampling
