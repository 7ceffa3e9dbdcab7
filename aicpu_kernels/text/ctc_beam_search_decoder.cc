#include "generated/ctc_beam_search_decoder.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "text/prefix_beam.h"

namespace opwright::ops::ctc_beam_search_decoder {
namespace {

using Labels = std::vector<int32_t>;

// Returns false if the logits describe no distribution.
template <class T>
bool Normalize(const T* logits, std::vector<T>& frame) {
  // A copy, so that the values that are checked are those that are used.
  std::copy_n(logits, frame.size(), frame.begin());
  const T highest = *std::max_element(frame.begin(), frame.end());
  T sum = 0;
  for (const T logit : frame) sum += std::exp(logit - highest);
  const T offset = highest + std::log(sum);
  for (T& logit : frame) logit -= offset;
  return std::isfinite(offset);
}

template <class T>
Status Decode(const Attrs& attrs, const Args<T>& args, int64_t item, ctc::PrefixBeam<T>& beam,
              Labels* paths) {
  std::vector<T> frame(args.classes);
  beam.Restart();
  const int64_t steps = IndexBelow(args.sequence_length[item], args.time + 1);
  for (int64_t step = 0; step < steps; ++step) {
    if (!Normalize(&args.inputs(step, item, 0), frame)) {
      return InvalidArgument("inputs[", step, ", ", item,
                             "] holds NaN or infinity, or rules out every class");
    }
    beam.Step(frame.data());
  }
  if (beam.size() < attrs.top_paths) {
    return InvalidArgument("top_paths is ", attrs.top_paths, ", but item ", item, " has only ",
                           beam.size(), " possible paths");
  }
  for (int64_t path = 0; path < attrs.top_paths; ++path) {
    paths[path] = beam.Labels(path, attrs.merge_repeated);
    args.log_probability(item, path) = beam.LogProbability(path);
  }
  return Ok();
}

}  // namespace

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  std::vector<Labels> decoded(args.batch * attrs.top_paths);
  // Kept by item, so that the error does not depend on which core gets there first.
  std::vector<Status> outcomes(args.batch);
  ParallelFor(
      args.batch, 1 + (128 / attrs.beam_width / (1 + args.time)), [&](int64_t begin, int64_t end) {
        ctc::PrefixBeam<T> beam(attrs.beam_width, args.classes);
        for (int64_t item = begin; item < end; ++item) {
          outcomes[item] = Decode(attrs, args, item, beam, &decoded[item * attrs.top_paths]);
        }
      });
  for (const Status& outcome : outcomes) OPWRIGHT_RETURN_IF_ERROR(outcome);

  for (int64_t path = 0; path < attrs.top_paths; ++path) {
    const auto labels_of = [&](int64_t item) {
      return Span<int32_t>(decoded[(item * attrs.top_paths) + path]);
    };
    int64_t total = 0;
    int64_t longest = 0;
    for (int64_t item = 0; item < args.batch; ++item) {
      total += labels_of(item).size();
      longest = std::max(longest, labels_of(item).size());
    }
    int64_t* index = args.decoded_indices[path].Allocate(total).data();
    int64_t* value = args.decoded_values[path].Allocate(total).data();
    for (int64_t item = 0; item < args.batch; ++item) {
      for (int64_t position = 0; position < labels_of(item).size(); ++position) {
        *index++ = item;
        *index++ = position;
        *value++ = labels_of(item)[position];
      }
    }
    args.decoded_shape[path][0] = args.batch;
    args.decoded_shape[path][1] = longest;
  }
  return Ok();
}

OPWRIGHT_DEFINE_CTC_BEAM_SEARCH_DECODER

}  // namespace opwright::ops::ctc_beam_search_decoder
