#include "runtime/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

namespace opwright::sim {
namespace {

// Fresh pages cost more than most kernels do, so freed blocks of this size and up are kept.
constexpr uint64_t kRecycledFrom = uint64_t{64} << 10;
constexpr uint64_t kMaxKeptBytes = uint64_t{256} << 20;
constexpr size_t kMaxKeptBlocks = 64;
constexpr uint64_t kHugePage = uint64_t{2} << 20;

struct Kept {
  void* block;
  uint64_t capacity;
};

std::mutex mutex;
std::array<Kept, kMaxKeptBlocks> kept;  // Oldest first.
size_t kept_count = 0;
uint64_t kept_bytes = 0;

// Rounds up to one of eight sizes per power of two, so that similar requests share blocks.
uint64_t CapacityFor(uint64_t bytes) {
  const uint64_t step = uint64_t{1} << (60 - __builtin_clzll(bytes));
  return (bytes + step - 1) / step * step;
}

Kept Take(size_t position) {
  const Kept taken = kept[position];
  std::move(kept.begin() + position + 1, kept.begin() + kept_count--, kept.begin() + position);
  kept_bytes -= taken.capacity;
  return taken;
}

void* Map(uint64_t capacity) {
  void* block = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  if (capacity >= kHugePage) madvise(block, capacity, MADV_HUGEPAGE);
  return block;
}

void UnmapOldest() {
  const Kept oldest = Take(0);
  munmap(oldest.block, oldest.capacity);
}

}  // namespace

uint64_t MemoryLimit() {
  static const uint64_t limit = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 2;
  return limit;
}

void* AcquireBlock(uint64_t bytes) {
  if (bytes > MemoryLimit()) return nullptr;
  if (bytes < kRecycledFrom) return std::malloc(std::max<uint64_t>(bytes, 1));
  const uint64_t capacity = CapacityFor(bytes);
  const std::lock_guard<std::mutex> lock(mutex);
  for (size_t position = kept_count; position-- > 0;) {
    if (kept[position].capacity == capacity) return Take(position).block;
  }
  void* block = Map(capacity);
  if (block != nullptr) return block;
  while (kept_count > 0) UnmapOldest();
  return Map(capacity);
}

void ReleaseBlock(void* block, uint64_t bytes) {
  if (bytes < kRecycledFrom) return std::free(block);
  const uint64_t capacity = CapacityFor(bytes);
  if (capacity > kMaxKeptBytes) {
    munmap(block, capacity);
    return;
  }
  const std::lock_guard<std::mutex> lock(mutex);
  while (kept_count == kMaxKeptBlocks || kept_bytes + capacity > kMaxKeptBytes) UnmapOldest();
  kept[kept_count++] = {block, capacity};
  kept_bytes += capacity;
}

}  // namespace opwright::sim
