#include "opwright/base/simd.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "opwright/base/status.h"

namespace opwright {
namespace {

Isa WidestSupported() {
#if defined(__x86_64__)
  // Old GCC gets the minimum of an int8 array wrong with AVX-512.
#if defined(__clang__) || __GNUC__ >= 10
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")) {
    return Isa::kAvx512;
  }
#endif
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return Isa::kAvx2;
#endif
  return Isa::kBaseline;
}

Isa WidestAllowed() {
  const char* variable = std::getenv("OPWRIGHT_ISA");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name.empty() || name == "avx512") return Isa::kAvx512;
  if (name == "avx2") return Isa::kAvx2;
  if (name == "baseline") return Isa::kBaseline;
  Fail(InvalidArgument("OPWRIGHT_ISA is '", name, "', but must be baseline, avx2 or avx512"));
}

}  // namespace

Isa ActiveIsa() {
  static const Isa active = std::min(WidestSupported(), WidestAllowed());
  return active;
}

}  // namespace opwright
