#include "generated/mfcc.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "opwright/algorithms/vector_math.h"
#include "opwright/kernel/buffer.h"
#include "opwright/kernel/table_cache.h"

namespace opwright::ops::mfcc {
namespace {

// Frames are worked on this many at a time, one in each vector lane.
constexpr int64_t kLanes = 16;
constexpr float kLeastEnergy = 1e-12F;

double Mel(double hertz) { return 1127 * std::log1p(hertz / 700); }

// Triangular filters, evenly spaced in mel, and the cosine transform that follows them.
struct Filters {
  // A bin lies between two centres. `share` of it goes to the lower, and the rest to the upper.
  struct Bin {
    int64_t upper;
    float share;
  };

  Filters(const Attrs& attrs, int64_t bin_count, int32_t sample_rate)
      : channels(attrs.filterbank_channel_count) {
    const double bin_width = 0.5 * sample_rate / static_cast<double>(bin_count - 1);
    if (attrs.upper_frequency_limit / bin_width >= static_cast<double>(bin_count)) {
      Fail(InvalidArgument("upper_frequency_limit is ", attrs.upper_frequency_limit,
                           ", but with a sample_rate of ", sample_rate, " the spectrogram ends at ",
                           0.5 * sample_rate, " Hz"));
    }
    const double lowest = Mel(attrs.lower_frequency_limit);
    const double spacing =
        (Mel(attrs.upper_frequency_limit) - lowest) / static_cast<double>(channels + 1);
    const auto centre = [&](int64_t channel) {
      return lowest + (spacing * static_cast<double>(channel + 1));
    };
    // As in HTK, the bin at 0 Hz never counts.
    first_bin = static_cast<int64_t>(1.5 + (attrs.lower_frequency_limit / bin_width));
    const auto last_bin = static_cast<int64_t>(attrs.upper_frequency_limit / bin_width);
    for (int64_t bin = first_bin, upper = 0; bin <= last_bin; ++bin) {
      const double mel = Mel(static_cast<double>(bin) * bin_width);
      while (upper < channels && centre(upper) < mel) ++upper;
      bins.push_back({upper, static_cast<float>((centre(upper) - mel) / spacing)});
    }
    const auto size = static_cast<double>(channels);
    for (int64_t k = 0; k < attrs.dct_coefficient_count; ++k) {
      for (int64_t channel = 0; channel < channels; ++channel) {
        const double angle =
            M_PI / size * static_cast<double>(k) * (static_cast<double>(channel) + 0.5);
        cosines.push_back(static_cast<float>(std::sqrt(2 / size) * std::cos(angle)));
      }
    }
  }

  int64_t bytes() const {
    return static_cast<int64_t>((bins.size() * sizeof(Bin)) + (cosines.size() * sizeof(float)));
  }

  int64_t channels;
  int64_t first_bin;
  std::vector<Bin> bins;
  std::vector<float> cosines;
};

template <class Function>
inline void ForEachLane(Function function) {
  OPWRIGHT_KEEP_LOOP
  for (int64_t lane = 0; lane < kLanes; ++lane) function(lane);
}

// `energies` has a row of lanes for each channel, and a spare one on each side.
inline void Transform(const Filters& filters, const float* spectra, int64_t bin_count,
                      int64_t frames, float* __restrict energies, float* out) {
  std::fill_n(energies, (filters.channels + 2) * kLanes, 0.0F);
  alignas(64) float powers[kLanes] = {};
  const float* column = spectra + filters.first_bin;
  for (const Filters::Bin bin : filters.bins) {
    for (int64_t frame = 0; frame < frames; ++frame) powers[frame] = column[frame * bin_count];
    ++column;
    float* const lower = energies + (bin.upper * kLanes);
    ForEachLane([&](int64_t lane) {
      const float magnitude = std::sqrt(powers[lane]);
      lower[lane] += magnitude * bin.share;
      lower[kLanes + lane] += magnitude - (magnitude * bin.share);
    });
  }
  float* const logs = energies + kLanes;
  for (int64_t i = 0; i < filters.channels * kLanes; ++i) {
    const float energy = logs[i] < kLeastEnergy ? kLeastEnergy : logs[i];
    logs[i] = energy <= FLT_MAX ? Log(energy) : energy;
  }
  const int64_t coefficients = static_cast<int64_t>(filters.cosines.size()) / filters.channels;
  const float* cosine = filters.cosines.data();
  for (int64_t k = 0; k < coefficients; ++k, cosine += filters.channels) {
    alignas(64) float sums[kLanes];
    ForEachLane([&, channels = filters.channels](int64_t lane) {
      float sum = 0;
      int64_t channel = 0;
      do {
        sum += cosine[channel] * logs[(channel * kLanes) + lane];
      } while (++channel < channels);
      sums[lane] = sum;
    });
    for (int64_t frame = 0; frame < frames; ++frame) out[(frame * coefficients) + k] = sums[frame];
  }
}

}  // namespace

Status Run(const Attrs& attrs, const Args& args) {
  if (args.output.size() == 0) return Ok();
  Digest key;
  key.Add(std::string("mel filters")).Add(args.bins).Add<int32_t>(args.sample_rate);
  key.Add(attrs.lower_frequency_limit).Add(attrs.upper_frequency_limit);
  key.Add(attrs.filterbank_channel_count).Add(attrs.dct_coefficient_count);
  const auto filters =
      SharedTable<Filters>(key, [&] { return Filters(attrs, args.bins, args.sample_rate); });

  ParallelFor(args.channels * args.frames, 4 * kLanes, [&](int64_t begin, int64_t end) {
    const Buffer<float> energies((filters->channels + 2) * kLanes);
    Vectorized([&] {
      for (int64_t frame = begin; frame < end; frame += kLanes) {
        Transform(*filters, args.spectrogram.data() + (frame * args.bins), args.bins,
                  std::min(kLanes, end - frame), energies.data(),
                  args.output.data() + (frame * attrs.dct_coefficient_count));
      }
    });
  });
  return Ok();
}

OPWRIGHT_DEFINE_MFCC

}  // namespace opwright::ops::mfcc
