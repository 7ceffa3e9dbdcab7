// Integers and truth values that may be only partly known while shapes are inferred.
#pragma once

#include <cstdint>
#include <string>

namespace opwright {

// Why a value is undefined: where Python would raise, or int64 or a limit is passed.
enum class Fault {
  kNone,
  kOverflow,
  kZeroDivision,
  kIndex,
  kEmpty,
  kAbsent,
  kZeroStep,
  kNotFinite,
  kNoBroadcast,
  kTooLong,
};

// An undefined one is kUnknown plus its Fault.
enum class Truth { kFalse, kTrue, kUnknown };

inline Truth Is(bool value) { return value ? Truth::kTrue : Truth::kFalse; }
inline bool MayBeTrue(Truth a) { return a == Truth::kTrue || a == Truth::kUnknown; }

inline Truth Undefined(Fault fault) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  return static_cast<Truth>(static_cast<int>(Truth::kUnknown) + static_cast<int>(fault));
}

inline Fault FaultOf(Truth a) {
  const int beyond = static_cast<int>(a) - static_cast<int>(Truth::kUnknown);
  return beyond > 0 ? static_cast<Fault>(beyond) : Fault::kNone;
}

inline Truth operator!(Truth a) { return a <= Truth::kTrue ? Is(a == Truth::kFalse) : a; }

// As in Python, `b` counts only if `a` is true. So after an unknown `a`, a fault in `b` leaves
// false as the only result.
inline Truth operator&&(Truth a, Truth b) {
  if (a != Truth::kUnknown) return a == Truth::kTrue ? b : a;
  return MayBeTrue(b) ? Truth::kUnknown : Truth::kFalse;
}

inline Truth operator||(Truth a, Truth b) { return !(!a && !b); }

// An integer known to lie in [min, max]. The limits of int64 stand for "no bound".
class Size {
 public:
  // An unknown dimension.
  Size() = default;
  Size(int64_t value) : min_(value), max_(value) {}
  Size(int64_t min, int64_t max) : min_(min), max_(max) {}
  // An unknown integer of either sign.
  static Size Any() { return {INT64_MIN, INT64_MAX}; }
  static Size Undefined(Fault fault = Fault::kOverflow) { return {static_cast<int64_t>(fault), 0}; }

  bool known() const { return min_ == max_; }
  bool undefined() const { return min_ > max_; }
  Fault fault() const { return undefined() ? static_cast<Fault>(min_) : Fault::kNone; }
  bool bounded() const { return known() || max_ != INT64_MAX; }
  int64_t min() const { return min_; }
  int64_t max() const { return max_; }
  // Only for a known size.
  int64_t value() const { return min_; }

  // "5", "0..17", "?", "None" or "undefined".
  std::string ToString() const;

 private:
  int64_t min_ = 0;
  int64_t max_ = INT64_MAX;
};

Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
inline Size operator-(Size a) { return 0 - a; }
Size operator*(Size a, Size b);
// Both round towards minus infinity, as Python does.
Size operator/(Size a, Size b);
Size operator%(Size a, Size b);
Size Min(Size a, Size b);
Size Max(Size a, Size b);
Size Choose(Truth condition, Size if_true, Size if_false);

// Any count from zero to `bound`.
Size UpTo(Size bound);

inline Truth operator<=(Size a, Size b) {
  if (a.undefined() || b.undefined()) return Undefined(a.undefined() ? a.fault() : b.fault());
  if (a.max() <= b.min()) return Truth::kTrue;
  return a.min() > b.max() ? Truth::kFalse : Truth::kUnknown;
}

inline Truth operator>=(Size a, Size b) { return b <= a; }
inline Truth operator<(Size a, Size b) { return !(b <= a); }
inline Truth operator>(Size a, Size b) { return !(a <= b); }
inline Truth operator==(Size a, Size b) { return a <= b && b <= a; }
inline Truth operator!=(Size a, Size b) { return !(a == b); }

}  // namespace opwright
