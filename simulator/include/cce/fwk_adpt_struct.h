#pragma once

#include <cstdint>

namespace aicpu {
namespace FWKAdapter {

// What a kernel that allocates its own output leaves in that output's buffer. It is declared so
// that a library with such a kernel builds: the simulator does not follow the pointers.
struct ResultSummary {
  uint64_t shape_data_ptr;
  uint64_t shape_data_size;  // In bytes.
  uint64_t raw_data_ptr;
  uint64_t raw_data_size;
};

}  // namespace FWKAdapter
}  // namespace aicpu
