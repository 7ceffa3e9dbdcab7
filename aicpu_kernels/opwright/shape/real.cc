#include "opwright/shape/real.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "opwright/base/status.h"

namespace opwright::rule {
namespace {

Fault FirstFault(const Real& a, const Real& b) {
  return a.fault() != Fault::kNone ? a.fault() : b.fault();
}

bool MayBeNan(const Real& a) { return !a.has_range() || (a.known() && !std::isfinite(a.value())); }

// For a function that is monotonic in each operand, as rounded arithmetic is.
template <class Function>
Real OverCorners(const Real& a, const Real& b, Function function) {
  if (FirstFault(a, b) != Fault::kNone) return Real::Undefined(FirstFault(a, b));
  if (a.known() && b.known()) return Real(function(a.value(), b.value()));
  if (MayBeNan(a) || MayBeNan(b)) return Real::Any();
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const long double x : {a.min(), a.max()}) {
    for (const long double y : {b.min(), b.max()}) {
      const double corner = function(static_cast<double>(x), static_cast<double>(y));
      if (std::isnan(corner)) return Real::Any();
      low = std::min(low, corner);
      high = std::max(high, corner);
    }
  }
  return {low, high};
}

// Takes the cases in which no quotient can be worked out.
template <class Quotient>
Real Dividing(const Real& a, const Real& b, bool needs_values, Quotient quotient) {
  if (FirstFault(a, b) != Fault::kNone) return Real::Undefined(FirstFault(a, b));
  if (b.known() && b.value() == 0) return Real::Undefined(Fault::kZeroDivision);
  const bool known = a.known() && b.known();
  if (!known && (needs_values || (b.min() <= 0 && b.max() >= 0))) return Real::Any();
  return OverCorners(a, b, quotient);
}

// With the divisor's sign, as in Python.
double Remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class Round>
Size Rounded(const Real& a, Round round) {
  if (a.fault() != Fault::kNone) return Size::Undefined(a.fault());
  if (!a.has_range()) return Size::Any();
  if (a.known() && !std::isfinite(a.value())) return Size::Undefined(Fault::kNotFinite);
  const long double low = round(a.min());
  const long double high = round(a.max());
  if (low > INT64_MAX || high < INT64_MIN) return Size::Undefined(Fault::kOverflow);
  return {static_cast<int64_t>(std::max<long double>(low, INT64_MIN)),
          static_cast<int64_t>(std::min<long double>(high, INT64_MAX))};
}

template <class Compare>
Truth Ordered(const Real& a, const Real& b, Compare compare) {
  if (FirstFault(a, b) != Fault::kNone) return Undefined(FirstFault(a, b));
  if (!a.has_range() || !b.has_range()) return Truth::kUnknown;
  if (compare(a.max(), b.min())) return Truth::kTrue;
  return compare(a.min(), b.max()) ? Truth::kUnknown : Truth::kFalse;
}

// `b` if `takes_b` holds, and else `a`. With NaN that is not always the lesser or the greater.
template <class Pick>
Real Extreme(const Real& a, const Real& b, Truth takes_b, Pick pick) {
  if (FirstFault(a, b) != Fault::kNone) return Real::Undefined(FirstFault(a, b));
  if (takes_b != Truth::kUnknown) return takes_b == Truth::kTrue ? b : a;
  if (!a.has_range() || !b.has_range()) return Real::Any();
  return {pick(a.min(), b.min()), pick(a.max(), b.max())};
}

}  // namespace

Real::Real(Size size)
    : min_(size.min()),
      max_(size.bounded() ? static_cast<long double>(size.max()) : HUGE_VALL),
      has_range_(!size.undefined()),
      fault_(size.fault()) {}

std::string Real::ToString() const {
  if (fault_ != Fault::kNone) return Size::Undefined(fault_).ToString();
  return known() ? Piece(value()).text() : "?";
}

Real operator+(const Real& a, const Real& b) { return OverCorners(a, b, std::plus<>()); }
Real operator-(const Real& a, const Real& b) { return OverCorners(a, b, std::minus<>()); }
Real operator-(const Real& a) { return a.has_range() ? Real(-a.max(), -a.min()) : a; }
Real operator*(const Real& a, const Real& b) { return OverCorners(a, b, std::multiplies<>()); }
Real operator%(const Real& a, const Real& b) { return Dividing(a, b, true, Remainder); }
Real Divide(const Real& a, const Real& b) { return Dividing(a, b, false, std::divides<>()); }

Real FloorDivide(const Real& a, const Real& b) {
  return Dividing(a, b, true, [](double x, double y) {
    const double rest = std::fmod(x, y);
    const double whole = ((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
    // It is a whole number but for rounding.
    return std::floor(whole) + (whole - std::floor(whole) > 0.5 ? 1 : 0);
  });
}

Real Divide(Size a, Size b) {
  if (!a.known() || !b.known() || a.value() == 0 || b.value() == 0) {
    const Real rough = Divide(Real(a), Real(b));
    const auto is_exact = [](int64_t end) {
      return end == INT64_MAX || std::abs(end / 2) < 1LL << 52;
    };
    const bool exact =
        is_exact(a.min()) && is_exact(a.max()) && is_exact(b.min()) && is_exact(b.max());
    return exact || !rough.has_range() ? rough : Real::Any();
  }
  // Python rounds the exact quotient once. So this keeps 64 bits, and a last one for any rest.
  const auto magnitude = [](int64_t x) { return x < 0 ? 0 - static_cast<uint64_t>(x) : x; };
  const int shift = 64 + __builtin_clzll(magnitude(a.value()));
  const __uint128_t scaled = static_cast<__uint128_t>(magnitude(a.value())) << shift;
  const uint64_t divisor = magnitude(b.value());
  const auto quotient = static_cast<double>(scaled / divisor | (scaled % divisor != 0 ? 1 : 0));
  return Real(std::ldexp((a.value() < 0) != (b.value() < 0) ? -quotient : quotient, -shift));
}

Real Abs(const Real& a) {
  if (!a.has_range() || !(a.min() < 0)) return a;
  return a.max() <= 0 ? -a : Real(0, std::max(-a.min(), a.max()));
}

Real Min(const Real& a, const Real& b) {
  return Extreme(a, b, b < a, [](long double x, long double y) { return std::min(x, y); });
}

Real Max(const Real& a, const Real& b) {
  return Extreme(a, b, b > a, [](long double x, long double y) { return std::max(x, y); });
}

Size Floor(const Real& a) {
  return Rounded(a, [](long double x) { return std::floor(x); });
}
Size Ceil(const Real& a) {
  return Rounded(a, [](long double x) { return std::ceil(x); });
}
Truth IsFinite(const Real& a) { return Abs(a) < Real(HUGE_VAL); }

Truth operator<(const Real& a, const Real& b) { return Ordered(a, b, std::less<>()); }
Truth operator<=(const Real& a, const Real& b) { return Ordered(a, b, std::less_equal<>()); }

}  // namespace opwright::rule
