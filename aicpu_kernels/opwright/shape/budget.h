// A call's rules may take only so many steps, so that a huge range or comprehension is refused
// quickly. A step is one item of a list that is made or looked through.
#pragma once

#include <cstdint>
#include <string>

#include "opwright/shape/size.h"

namespace opwright::rule {

constexpr int64_t kMaxSteps = int64_t{1} << 20;
// For each element of an input or an attribute that the rules read.
constexpr int64_t kStepsForEachElement = 16;

// All of these concern the call that this thread is checking.
void StartCall();
void AllowStepsFor(int64_t elements);
// Takes nothing, and returns false, if fewer are left.
bool Spend(int64_t steps);

// Keeps what Explain says of the next Fault::kNoBroadcast.
void NoteMismatch(std::string explanation);
std::string Explain(Fault fault);

}  // namespace opwright::rule
