// Integers and truth values that may be only partly known while shapes are inferred.
#pragma once

#include <cstdint>
#include <string>

namespace opwright {

// kUndefined follows from an overflow or a division by zero.
enum class Truth { kFalse, kTrue, kUnknown, kUndefined };

inline Truth Is(bool value) { return value ? Truth::kTrue : Truth::kFalse; }

inline Truth operator!(Truth a) { return a <= Truth::kTrue ? Is(a == Truth::kFalse) : a; }

inline Truth operator&&(Truth a, Truth b) {
  if (a == Truth::kFalse || b == Truth::kFalse) return Truth::kFalse;
  if (a == Truth::kUnknown || b == Truth::kUnknown) return Truth::kUnknown;
  return a == Truth::kTrue ? b : a;
}

inline Truth operator||(Truth a, Truth b) { return !(!a && !b); }

inline Truth Same(Truth a, Truth b) { return (a && b) || (!a && !b); }

// An integer known to lie in [min, max]. The limits of int64 stand for "no bound".
class Size {
 public:
  // An unknown dimension.
  Size() = default;
  Size(int64_t value) : min_(value), max_(value) {}
  Size(int64_t min, int64_t max) : min_(min), max_(max) {}
  static Size Undefined() { return {1, 0}; }

  bool known() const { return min_ == max_; }
  bool undefined() const { return min_ > max_; }
  bool bounded() const { return known() || max_ != INT64_MAX; }
  int64_t min() const { return min_; }
  int64_t max() const { return max_; }
  // Only for a known size.
  int64_t value() const { return min_; }

  // "5", "0..17" or "?".
  std::string ToString() const;

 private:
  int64_t min_ = 0;
  int64_t max_ = INT64_MAX;
};

Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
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
  if (a.undefined() || b.undefined()) return Truth::kUndefined;
  if (a.max() <= b.min()) return Truth::kTrue;
  return a.min() > b.max() ? Truth::kFalse : Truth::kUnknown;
}

inline Truth operator>=(Size a, Size b) { return b <= a; }
inline Truth operator<(Size a, Size b) { return !(b <= a); }
inline Truth operator>(Size a, Size b) { return !(a <= b); }
inline Truth operator==(Size a, Size b) { return a <= b && b <= a; }
inline Truth operator!=(Size a, Size b) { return !(a == b); }

}  // namespace opwright
