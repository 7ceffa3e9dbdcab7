// Floats in shape rules.
#pragma once

#include <string>

#include "opwright/shape/size.h"

namespace opwright::rule {

// A Python float known to lie in [min, max], or of which nothing is known.
//
// One made from an integer stays exact until it is computed with, since Python compares an integer
// with a float exactly. A long double holds both on x86-64 and on aarch64.
class Real {
 public:
  Real() = default;
  explicit Real(double value) : Real(value, value) {}
  explicit Real(Size size);
  Real(long double min, long double max) : min_(min), max_(max), has_range_(true) {}
  static Real Any() { return {}; }
  static Real Undefined(Fault fault) {
    Real real;
    real.fault_ = fault;
    return real;
  }

  Fault fault() const { return fault_; }
  // Without a range it may also be NaN.
  bool has_range() const { return has_range_; }
  bool known() const { return has_range_ && !(min_ < max_); }
  long double min() const { return min_; }
  long double max() const { return max_; }
  // Only for a known value.
  double value() const { return static_cast<double>(min_); }

  std::string ToString() const;

 private:
  long double min_ = 0;
  long double max_ = 0;
  bool has_range_ = false;
  Fault fault_ = Fault::kNone;
};

Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator-(const Real& a);
Real operator*(const Real& a, const Real& b);
Real operator%(const Real& a, const Real& b);
Real FloorDivide(const Real& a, const Real& b);
Real Divide(const Real& a, const Real& b);
Real Divide(Size a, Size b);
Real Abs(const Real& a);
Real Min(const Real& a, const Real& b);
Real Max(const Real& a, const Real& b);
Size Floor(const Real& a);
Size Ceil(const Real& a);
Truth IsFinite(const Real& a);

Truth operator<(const Real& a, const Real& b);
Truth operator<=(const Real& a, const Real& b);
inline Truth operator>(const Real& a, const Real& b) { return b < a; }
inline Truth operator>=(const Real& a, const Real& b) { return b <= a; }
inline Truth operator==(const Real& a, const Real& b) { return a <= b && b <= a; }
inline Truth operator!=(const Real& a, const Real& b) { return !(a == b); }

}  // namespace opwright::rule
