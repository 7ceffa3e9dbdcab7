// Runs of float16 by the conversion instructions that come with AVX2. GCC never emits those from a
// loop, and they are several times faster than one. They give the bits that float16.h does.
#pragma once

#include <cstdint>

namespace opwright::halves {

// Counts are multiples of this.
constexpr int64_t kAtOnce = 8;

// Call the others only if this is true.
bool HaveInstructions();
void Widen(const void* halves, float* floats, int64_t count);
void Narrow(const float* floats, void* halves, int64_t count);

}  // namespace opwright::halves
