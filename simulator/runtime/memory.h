// Memory for outputs and for kernels' working buffers.
#pragma once

#include <cstdint>
#include <utility>

#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// Null on failure, and at once for more than half of the machine's memory: the system might grant
// such a request and kill the process later.
OPWRIGHT_SIMULATOR_API void* AcquireBlock(uint64_t bytes);
OPWRIGHT_SIMULATOR_API void ReleaseBlock(void* block, uint64_t bytes);
OPWRIGHT_SIMULATOR_API uint64_t MemoryLimit();

class Block {
 public:
  Block() = default;
  explicit Block(uint64_t bytes) : data_(AcquireBlock(bytes)), bytes_(bytes) {}
  Block(Block&& other) noexcept { *this = std::move(other); }
  Block& operator=(Block&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Block() {
    if (data_ != nullptr) ReleaseBlock(data_, bytes_);
  }

  // Null if the memory could not be had.
  char* data() const { return static_cast<char*>(data_); }
  uint64_t bytes() const { return bytes_; }

 private:
  void* data_ = nullptr;
  uint64_t bytes_ = 0;
};

}  // namespace opwright::sim
