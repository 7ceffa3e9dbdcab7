#include "opwright/algorithms/random.h"

#include <pthread.h>

#include <algorithm>
#include <random>

namespace opwright {
namespace {

// Blocks are made this many at a time, which fills the widest vectors.
constexpr int kLanes = 16;

unsigned forks = [] {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return 0U;
}();

int WholeVectors(int count) { return (count + kLanes - 1) / kLanes * kLanes; }

// Turns counters into random blocks. Rounds are the outer loop, so that many blocks are in flight
// while each waits for its multiplications.
inline void Scramble(uint64_t key, Blocks& blocks, int count) {
  constexpr uint32_t kFirstFactor = 0xD2511F53;
  constexpr uint32_t kSecondFactor = 0xCD9E8D57;
  const auto high_half = [](uint64_t a, uint32_t b) { return static_cast<uint32_t>(a * b >> 32); };
  auto key0 = static_cast<uint32_t>(key);
  auto key1 = static_cast<uint32_t>(key >> 32);
  OPWRIGHT_KEEP_LOOP
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    for (int64_t first = 0; first < count; first += kLanes) {
      OPWRIGHT_KEEP_LOOP
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        const int64_t i = first + lane;
        const uint32_t x = blocks.word[0][i];
        const uint32_t y = blocks.word[2][i];
        blocks.word[0][i] = high_half(kSecondFactor, y) ^ blocks.word[1][i] ^ key0;
        blocks.word[1][i] = kSecondFactor * y;
        blocks.word[2][i] = high_half(kFirstFactor, x) ^ blocks.word[3][i] ^ key1;
        blocks.word[3][i] = kFirstFactor * x;
      }
    }
  }
}

// Writes whole vectors of blocks. The lowest word of the counter must not wrap within `count`.
void MakeBlocks(uint64_t key, __uint128_t first, uint32_t* words, int count) {
  Vectorized([=, padded = WholeVectors(count)] {
    Blocks blocks;
    for (int i = 0; i < padded; ++i) {
      blocks.word[0][i] = static_cast<uint32_t>(first) + i;
      for (int k = 1; k < kWordsPerBlock; ++k)
        blocks.word[k][i] = static_cast<uint32_t>(first >> (32 * k));
    }
    Scramble(key, blocks, padded);
    uint32_t* out = words;
    for (int i = 0; i < padded; ++i, out += kWordsPerBlock) {
      for (int k = 0; k < kWordsPerBlock; ++k) out[k] = blocks.word[k][i];
    }
  });
}

}  // namespace

Philox Philox::FromSeeds(int64_t first, int64_t second) {
  const auto join = [](uint64_t low, uint64_t high) { return high << 32 | low; };
  const __uint128_t counter =
      static_cast<__uint128_t>(static_cast<uint64_t>(second)) << 64 | static_cast<uint64_t>(first);
  uint32_t mixed[kWordsPerBlock];
  Philox(0x02461E293EC8F720, counter).Read(0, mixed, kWordsPerBlock);
  return {join(mixed[0], mixed[1]), static_cast<__uint128_t>(join(mixed[2], mixed[3])) << 64};
}

void Philox::Gather(const uint64_t* offsets, int count, Blocks& blocks) const {
  Vectorized([=, &blocks, key = key_, low = static_cast<uint64_t>(first_block_),
              high = static_cast<uint64_t>(first_block_ >> 64)] {
    // Whole vectors: the spare lanes cost less than a scalar tail would.
    uint64_t counters[Blocks::kCapacity];
    const int padded = WholeVectors(count);
    for (int i = 0; i < count; ++i) counters[i] = low + offsets[i];
    std::fill(counters + count, counters + padded, low);
    for (int i = 0; i < padded; ++i) {
      const uint64_t upper = high + (counters[i] < low ? 1 : 0);
      blocks.word[0][i] = static_cast<uint32_t>(counters[i]);
      blocks.word[1][i] = static_cast<uint32_t>(counters[i] >> 32);
      blocks.word[2][i] = static_cast<uint32_t>(upper);
      blocks.word[3][i] = static_cast<uint32_t>(upper >> 32);
    }
    Scramble(key, blocks, padded);
  });
}

void Philox::Read(uint64_t first_word, uint32_t* words, int64_t count) const {
  while (count > 0) {
    const __uint128_t block = first_block_ + (first_word / kWordsPerBlock);
    const auto skipped = static_cast<int64_t>(first_word % kWordsPerBlock);
    const int64_t before_carry = (int64_t{1} << 32) - static_cast<uint32_t>(block);
    const int64_t wanted = (skipped + count + kWordsPerBlock - 1) / kWordsPerBlock;
    const auto made =
        static_cast<int>(std::min({wanted, before_carry, int64_t{Blocks::kCapacity}}));
    const int64_t taken = std::min(count, (made * kWordsPerBlock) - skipped);
    if (taken == WholeVectors(made) * kWordsPerBlock) {
      MakeBlocks(key_, block, words, made);
    } else {
      uint32_t whole[Blocks::kCapacity * kWordsPerBlock];
      MakeBlocks(key_, block, whole, made);
      std::copy_n(whole + skipped, taken, words);
    }
    first_word += taken;
    words += taken;
    count -= taken;
  }
}

RandomStream::RandomStream(int64_t seed, int64_t seed2)
    : RandomStream(seed, seed2, seed != 0 || seed2 != 0) {}

RandomStream::RandomStream(int64_t seed, int64_t seed2, bool seeded)
    : philox_(seed, static_cast<__uint128_t>(static_cast<uint64_t>(seed2)) << 64), seeded_(seeded) {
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
