#pragma once

// Existing kernels use a bare size_t, which the device's older standard library declares for them.
#include <cstddef>
#include <cstdint>

namespace aicpu {

using KernelStatus = uint32_t;

// Not an enum: kernels write `auto status = KERNEL_STATUS_OK`, and then assign other codes to it.
constexpr KernelStatus KERNEL_STATUS_OK = 0;
constexpr KernelStatus KERNEL_STATUS_PARAM_INVALID = 1;
constexpr KernelStatus KERNEL_STATUS_INNER_ERROR = 2;
constexpr KernelStatus KERNEL_STATUS_TIMEOUT = 3;
constexpr KernelStatus KERNEL_STATUS_PROTOBUF_ERROR = 4;
constexpr KernelStatus KERNEL_STATUS_SHARDER_ERROR = 5;
constexpr KernelStatus KERNEL_STATUS_END_OF_SEQUENCE = 201;

}  // namespace aicpu
