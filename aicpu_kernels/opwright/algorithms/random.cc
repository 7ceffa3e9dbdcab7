#include "opwright/algorithms/random.h"

#include <pthread.h>

#include <algorithm>
#include <random>

namespace opwright {
namespace {

// Blocks are made this many at a time, which fills the widest vectors.
constexpr int kLanes = 16;
constexpr int kWordsPerGroup = kLanes * kWordsPerBlock;

unsigned forks = [] {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return 0U;
}();

struct Block {
  uint32_t word[kWordsPerBlock];
};

template <int kRounds>
inline Block Scramble(Block in, uint32_t key0, uint32_t key1) {
  const uint64_t p = uint64_t{0xD2511F53} * in.word[0];
  const uint64_t q = uint64_t{0xCD9E8D57} * in.word[2];
  const Block out = {{static_cast<uint32_t>(q >> 32) ^ in.word[1] ^ key0, static_cast<uint32_t>(q),
                      static_cast<uint32_t>(p >> 32) ^ in.word[3] ^ key1,
                      static_cast<uint32_t>(p)}};
  if constexpr (kRounds == 1) {
    return out;
  } else {
    return Scramble<kRounds - 1>(out, key0 + 0x9E3779B9, key1 + 0xBB67AE85);
  }
}

// The lowest word of the counter must not wrap within `count`.
void MakeBlocks(uint64_t key, __uint128_t first, uint32_t* words, uint32_t count) {
  const Block counter = {{static_cast<uint32_t>(first), static_cast<uint32_t>(first >> 32),
                          static_cast<uint32_t>(first >> 64), static_cast<uint32_t>(first >> 96)}};
  Vectorized([=] {
    uint32_t* out = words;
    for (uint32_t i = 0; i < count; ++i, out += kWordsPerBlock) {
      const Block block =
          Scramble<10>({{counter.word[0] + i, counter.word[1], counter.word[2], counter.word[3]}},
                       static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32));
      out[0] = block.word[0];
      out[1] = block.word[1];
      out[2] = block.word[2];
      out[3] = block.word[3];
    }
  });
}

void MakeBlocksAcrossCarries(uint64_t key, __uint128_t first, uint32_t* words, int64_t count) {
  while (count > 0) {
    const int64_t before_carry = (int64_t{1} << 32) - static_cast<uint32_t>(first);
    const int64_t run = std::min({count, before_carry, int64_t{1} << 30});
    MakeBlocks(key, first, words, static_cast<uint32_t>(run));
    first += run;
    words += run * kWordsPerBlock;
    count -= run;
  }
}

}  // namespace

Philox Philox::FromSeeds(int64_t first, int64_t second) {
  const auto join = [](uint64_t low, uint64_t high) { return high << 32 | low; };
  const __uint128_t counter =
      static_cast<__uint128_t>(static_cast<uint64_t>(second)) << 64 | static_cast<uint64_t>(first);
  uint32_t mixed[kWordsPerBlock];
  MakeBlocks(0x02461E293EC8F720, counter, mixed, 1);
  return {join(mixed[0], mixed[1]), static_cast<__uint128_t>(join(mixed[2], mixed[3])) << 64};
}

void Philox::Gather(const uint64_t* offsets, int count, Blocks& blocks) const {
  Vectorized([=, &blocks, key = key_, low = static_cast<uint64_t>(first_block_),
              high = static_cast<uint64_t>(first_block_ >> 64)] {
    // Whole vectors: the spare lanes cost less than a scalar tail would.
    uint64_t counters[Blocks::kCapacity];
    const int padded = (count + kLanes - 1) / kLanes * kLanes;
    for (int i = 0; i < count; ++i) counters[i] = low + offsets[i];
    std::fill(counters + count, counters + padded, low);
    for (int i = 0; i < padded; ++i) {
      const uint64_t upper = high + (counters[i] < low ? 1 : 0);
      const Block block = Scramble<10>(
          {{static_cast<uint32_t>(counters[i]), static_cast<uint32_t>(counters[i] >> 32),
            static_cast<uint32_t>(upper), static_cast<uint32_t>(upper >> 32)}},
          static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32));
      for (int k = 0; k < kWordsPerBlock; ++k) blocks.word[k][i] = block.word[k];
    }
  });
}

void Philox::Read(uint64_t first_word, uint32_t* words, int64_t count) const {
  while (count > 0) {
    const __uint128_t block = first_block_ + (first_word / kWordsPerBlock);
    const auto skipped = static_cast<int64_t>(first_word % kWordsPerBlock);
    int64_t taken = count / kWordsPerGroup * kWordsPerGroup;
    if (skipped == 0 && taken > 0) {
      MakeBlocksAcrossCarries(key_, block, words, taken / kWordsPerBlock);
    } else {
      // A ragged start or end is cut from a whole group, so that no block is made by scalar code.
      uint32_t group[kWordsPerGroup];
      MakeBlocksAcrossCarries(key_, block, group, kLanes);
      taken = std::min(count, kWordsPerGroup - skipped);
      std::copy_n(group + skipped, taken, words);
    }
    first_word += taken;
    words += taken;
    count -= taken;
  }
}

RandomStream::RandomStream(int64_t seed, int64_t seed2)
    : philox_(seed, static_cast<__uint128_t>(static_cast<uint64_t>(seed2)) << 64),
      seeded_(seed != 0 || seed2 != 0) {
  if (!seeded_) Reseed();
}

void RandomStream::Reseed() {
  std::random_device entropy("/dev/urandom");
  const auto draw = [&] {
    const uint64_t high = entropy();
    return high << 32 | entropy();
  };
  const uint64_t key = draw();
  philox_ = Philox(key, static_cast<__uint128_t>(draw()) << 64);
  forks_seen_ = forks;
}

const Philox& RandomStream::Current() {
  if (!seeded_ && forks_seen_ != forks) Reseed();
  return philox_;
}

void RandomStream::Save(StateWriter& writer) const {
  if (!seeded_) return;
  writer.Write(static_cast<uint64_t>(philox_.first_block()));
  writer.Write(static_cast<uint64_t>(philox_.first_block() >> 64));
}

void RandomStream::Restore(StateReader& reader) {
  if (!seeded_) return;
  const uint64_t low = reader.Read();
  philox_ = Philox(philox_.key(), static_cast<__uint128_t>(reader.Read()) << 64 | low);
}

}  // namespace opwright
