// TensorFlow's random stream: Philox4x32-10, addressed by position.
#pragma once

#include <cstdint>

#include "opwright/base/simd.h"
#include "opwright/kernel/state.h"

namespace opwright {

constexpr int kWordsPerBlock = 4;

// A batch of blocks, word by word, so that loops over them vectorise.
struct Blocks {
  static constexpr int kCapacity = 256;
  alignas(64) uint32_t word[kWordsPerBlock][kCapacity];
};

// A key and a starting block. Any part of the stream can be read at any time, from any thread.
class Philox {
 public:
  Philox() = default;
  Philox(uint64_t key, __uint128_t first_block) : key_(key), first_block_(first_block) {}
  // The stream of a stateless op.
  static Philox FromSeeds(int64_t first, int64_t second);

  // Writes `count` words, starting `first_word` words into the stream.
  void Read(uint64_t first_word, uint32_t* words, int64_t count) const;
  // For ops that give each output a stream of its own: the blocks at these offsets.
  void Gather(const uint64_t* offsets, int count, Blocks& blocks) const;
  // The same stream, from `blocks` further on.
  Philox Skip(__uint128_t blocks) const { return {key_, first_block_ + blocks}; }

  uint64_t key() const { return key_; }
  __uint128_t first_block() const { return first_block_; }

 private:
  uint64_t key_ = 0;
  __uint128_t first_block_ = 0;
};

// The stream of a stateful op. With both seeds zero it is unpredictable, and starts afresh in a
// forked child and when restored, so that workers never share draws.
class RandomStream {
 public:
  RandomStream(int64_t seed, int64_t seed2);
  // The same, but two zeros are seeds like any others.
  static RandomStream Repeatable(int64_t seed, int64_t seed2) { return {seed, seed2, true}; }

  bool seeded() const { return seeded_; }
  const Philox& Current();
  void Advance(__uint128_t blocks) { philox_ = philox_.Skip(blocks); }

  void Save(StateWriter& writer) const;
  void Restore(StateReader& reader);

 private:
  RandomStream(int64_t seed, int64_t seed2, bool seeded);
  void Reseed();

  Philox philox_;
  bool seeded_;
  unsigned forks_seen_ = 0;
};

// The state of an op whose attributes `seed` and `seed2` select a stream.
class RandomState : public KernelState {
 public:
  template <class Attrs>
  explicit RandomState(const Attrs& attrs) : stream_(attrs.seed, attrs.seed2) {}

  RandomStream& stream() { return stream_; }
  void Save(StateWriter& writer) const override { stream_.Save(writer); }
  void Restore(StateReader& reader) override { stream_.Restore(reader); }
  // A State with members of its own must answer for them.
  bool Disposable() const override { return !seeded() && own_bytes() == sizeof(RandomState); }
  bool seeded() const { return stream_.seeded(); }

 private:
  RandomStream stream_;
};

// Uniform in [0, 1), from the low 23 bits.
inline float UnitFloat(uint32_t word) {
  return BitCast<float>((word & 0x7FFFFF) | 0x3F800000) - 1.0F;
}

// Uniform in [0, 1), from 52 bits. The first word is the high part.
inline double UnitDouble(uint32_t first, uint32_t second) {
  return BitCast<double>(uint64_t{first & 0xFFFFF} << 32 | second | 0x3FF0000000000000) - 1.0;
}

}  // namespace opwright
