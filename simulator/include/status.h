#pragma once

// Existing kernels use a bare size_t, which the device's older standard library declares for them.
#include <cstddef>
#include <cstdint>

namespace aicpu {

using KernelStatus = uint32_t;

enum : uint32_t {
  KERNEL_STATUS_OK = 0,
  KERNEL_STATUS_PARAM_INVALID,
  KERNEL_STATUS_INNER_ERROR,
  KERNEL_STATUS_TIMEOUT,
  KERNEL_STATUS_PROTOBUF_ERROR,
  KERNEL_STATUS_SHARDER_ERROR,
  KERNEL_STATUS_END_OF_SEQUENCE = 201,
};

}  // namespace aicpu
