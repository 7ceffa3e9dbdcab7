#include "opwright/shape/budget.h"

#include <algorithm>
#include <utility>

#include "opwright/base/status.h"

namespace opwright::rule {
namespace {

thread_local int64_t steps_left = kMaxSteps;

std::string& LastMismatch() {
  thread_local std::string explanation;
  return explanation;
}

}  // namespace

void StartCall() { steps_left = kMaxSteps; }

void AllowStepsFor(int64_t elements) {
  steps_left += kStepsForEachElement * std::min(elements, int64_t{1} << 40);
}

bool Spend(int64_t steps) {
  int64_t& left = steps_left;
  if (steps > left) return false;
  left -= steps;
  return true;
}

void NoteMismatch(std::string explanation) { LastMismatch() = std::move(explanation); }

std::string Explain(Fault fault) {
  switch (fault) {
    case Fault::kNone: break;
    case Fault::kOverflow: return "a number overflows int64";
    case Fault::kZeroDivision: return "a number is divided by zero";
    case Fault::kIndex: return "an index is out of range";
    case Fault::kEmpty: return "min() or max() has an empty list";
    case Fault::kAbsent: return "a value that is needed is None";
    case Fault::kZeroStep: return "a slice or a range has a step of zero";
    case Fault::kNotFinite: return "an infinity or NaN is rounded, or NaN is sorted";
    case Fault::kNoBroadcast: return LastMismatch();
    case Fault::kTooLong: return Join({"lists and loops pass the limit of ", kMaxSteps, " steps"});
  }
  return "";
}

}  // namespace opwright::rule
