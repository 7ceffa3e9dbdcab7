#include "generated/compute_accidental_hits.h"

#include <algorithm>
#include <cfloat>

#include "opwright/kernel/buffer.h"

namespace opwright::ops::compute_accidental_hits {
namespace {

constexpr int64_t kChunk = 4096;

uint64_t Hash(int64_t id) { return static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15; }

// The shift that leaves a hash with `extra_bits` more bits than `count` has.
int ShiftFor(int64_t count, int extra_bits) { return __builtin_clzll(count | 1) - extra_bits; }

// Says that an id is certainly not in a set, or that it may be. Hits are usually rare, so two of
// these discard most of both inputs before any exact work.
class Sieve {
 public:
  template <class IdAt>
  Sieve(int64_t count, IdAt id_at)
      : shift_(ShiftFor(count | 16, 4)), bits_(int64_t{1} << (64 - shift_ - 5), 0) {
    Vectorized([=, bits = bits_.data(), shift = shift_] {
      for (int64_t i = 0; i < count; ++i) {
        const uint64_t bit = Hash(id_at(i)) >> shift;
        bits[bit >> 5] |= 1U << (bit & 31);
      }
    });
  }

  // Writes the positions of the ids that may be in the set, ascending. Returns their number.
  int64_t Pass(In<int64_t> ids, uint32_t* positions) const {
    const int64_t chunks = (ids.size() + kChunk - 1) / kChunk;
    const Buffer<int64_t> ends(chunks);
    ParallelFor(chunks, 2, [&](int64_t first, int64_t last) {
      for (int64_t chunk = first; chunk < last; ++chunk) {
        ends[chunk] = PassRange(ids.data(), chunk * kChunk,
                                std::min((chunk + 1) * kChunk, ids.size()), positions);
      }
    });
    uint32_t* end = positions + (chunks > 0 ? ends[0] : 0);
    for (int64_t chunk = 1; chunk < chunks; ++chunk) {
      const int64_t passed = ends[chunk] - (chunk * kChunk);
      std::memmove(end, positions + (chunk * kChunk), passed * sizeof *end);
      end += passed;
    }
    return end - positions;
  }

 private:
  int64_t PassRange(const int64_t* ids, int64_t begin, int64_t end, uint32_t* positions) const {
    return Vectorized([=, bits = bits_.data(), shift = shift_] {
      int64_t kept = begin;
      for (int64_t i = begin; i < end; ++i) {
        const uint64_t bit = Hash(ids[i]) >> shift;
        positions[kept] = static_cast<uint32_t>(i);
        kept += bits[bit >> 5] >> (bit & 31) & 1;
      }
      return kept;
    });
  }

  int shift_;
  Buffer<uint32_t> bits_;
};

// For each id among some positions of the sample, the chain of those positions, ascending.
class Chains {
 public:
  // Links are numbered from 1, and 0 ends a chain.
  struct Link {
    uint32_t position;
    uint32_t next;
  };
  struct Chain {
    int64_t id;
    uint32_t first;
    uint32_t length;
  };

  Chains(const int64_t* sample, const uint32_t* positions, int64_t count)
      : shift_(ShiftFor(count, 1)),
        chains_(int64_t{1} << (64 - shift_), Chain{}),
        links_(count + 1) {
    for (auto link = static_cast<uint32_t>(count); link > 0; --link) {
      const int64_t id = sample[positions[link - 1]];
      Chain& chain = Of(id);
      links_[link] = {positions[link - 1], chain.first};
      chain = {id, link, chain.length + 1};
    }
  }

  Chain& Of(int64_t id) const {
    uint64_t slot = SlotOf(id);
    while (chains_[slot].id != id && chains_[slot].length != 0)
      slot = (slot + 1) & (chains_.size() - 1);
    return chains_[slot];
  }

  void Prefetch(int64_t id) const { __builtin_prefetch(&chains_[SlotOf(id)]); }
  Link operator[](uint32_t link) const { return links_[link]; }

 private:
  // Other bits than the sieves use: those are alike in all the ids that passed them.
  uint64_t SlotOf(int64_t id) const {
    return (Hash(id) ^ Hash(id) >> 29) * 0xD6E8FEB86659FD93 >> shift_;
  }

  int shift_;
  Buffer<Chain> chains_;
  Buffer<Link> links_;
};

}  // namespace

Status Run(const Attrs& attrs, const Args& args) {
  const In<int64_t> labels = args.true_classes;
  const In<int64_t> sample = args.sampled_candidates;
  const Buffer<uint32_t> scratch(sample.size() + (2 * labels.size()));
  uint32_t* const sampled_at = scratch.data();
  uint32_t* const label_at = sampled_at + sample.size();
  uint32_t* const heads = label_at + labels.size();

  const int64_t candidates =
      Sieve(labels.size(), [=](int64_t i) { return labels[i]; }).Pass(sample, sampled_at);
  const int64_t suspects =
      Sieve(candidates, [=](int64_t i) { return sample[sampled_at[i]]; }).Pass(labels, label_at);
  const Chains chains(sample.data(), sampled_at, candidates);

  const int64_t chunks = (suspects + kChunk - 1) / kChunk;
  const Buffer<int64_t> starts(chunks + 1, 0);
  ParallelFor(chunks, 1, [&](int64_t first, int64_t last) {
    for (int64_t chunk = first; chunk < last; ++chunk) {
      int64_t hits = 0;
      for (int64_t i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, suspects); ++i) {
        if (i + 16 < suspects) chains.Prefetch(labels[label_at[i + 16]]);
        const Chains::Chain& chain = chains.Of(labels[label_at[i]]);
        heads[i] = chain.first;
        hits += chain.length;
      }
      starts[chunk + 1] = hits;
    }
  });
  for (int64_t chunk = 0; chunk < chunks; ++chunk) starts[chunk + 1] += starts[chunk];

  const Out<int32_t> rows = args.indices.Allocate(starts[chunks]);
  const Out<int64_t> positions = args.ids.Allocate(starts[chunks]);
  const Out<float> weights = args.weights.Allocate(starts[chunks]);
  const auto num_true = static_cast<uint32_t>(attrs.num_true);
  ParallelFor(chunks, 1, [&](int64_t first, int64_t last) {
    int64_t hit = starts[first];
    for (int64_t i = first * kChunk; i < std::min(last * kChunk, suspects); ++i) {
      const auto row = static_cast<int32_t>(num_true == 1 ? label_at[i] : label_at[i] / num_true);
      for (uint32_t link = heads[i]; link != 0; link = chains[link].next, ++hit) {
        rows[hit] = row;
        positions[hit] = chains[link].position;
      }
    }
    std::fill(weights.data() + starts[first], weights.data() + hit, -FLT_MAX);
  });
  return Ok();
}

OPWRIGHT_DEFINE_COMPUTE_ACCIDENTAL_HITS

}  // namespace opwright::ops::compute_accidental_hits
