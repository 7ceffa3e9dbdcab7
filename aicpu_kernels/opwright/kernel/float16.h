// The 16-bit float types. Eigen is slow to compile, so only kernels that need it include this.
#pragma once

#include <Eigen/Core>

namespace opwright {

using Float16 = Eigen::half;
using BFloat16 = Eigen::bfloat16;

}  // namespace opwright
