#include "opwright/kernel/buffer.h"

#include <cstdlib>
#include <new>

#include "opwright/base/host.h"

namespace opwright::internal {
namespace {

bool ComesFromHost(uint64_t bytes) { return host != nullptr && bytes >= *host->least_acquired; }

}  // namespace

void* AcquireMemory(int64_t count, uint64_t element_size) {
  int64_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, element_size, &bytes)) throw std::bad_alloc();
  void* block = ComesFromHost(bytes) ? host->acquire(bytes) : std::malloc(bytes == 0 ? 1 : bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void ReleaseMemory(void* block, uint64_t bytes) {
  if (ComesFromHost(bytes)) {
    host->release(block, bytes);
  } else {
    std::free(block);
  }
}

}  // namespace opwright::internal
