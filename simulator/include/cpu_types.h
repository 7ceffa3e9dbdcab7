#pragma once

// The SDK's guard, so that a copy of its header that is included later adds nothing.
#define CPU_KERNEL_TYPES_H

// Existing kernels rely on the SDK's version of this header for <map>.
#include <cstdint>
#include <map>

#include "opwright_simulator/enumerators.h"

#define AICPU_VISIBILITY OPWRIGHT_SIMULATOR_API

namespace aicpu {

enum DataType { OPWRIGHT_AICPU_DATA_TYPES DT_MAX };
enum Format { OPWRIGHT_SHARED_FORMATS };
enum DeviceType { HOST, DEVICE };

inline int GetSizeByDataType(DataType type) { return opwright::sim::ElementSize(type); }

}  // namespace aicpu
