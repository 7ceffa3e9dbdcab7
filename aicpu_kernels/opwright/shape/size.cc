#include "opwright/shape/size.h"

#include <algorithm>

namespace opwright {
namespace {

__extension__ using Wide = __int128;

// Wide enough to stay infinite after adding any int64, and small enough to multiply.
constexpr Wide kInfinity = Wide{1} << 63;

Wide Low(Size a) { return a.min(); }
Wide High(Size a) { return a.bounded() ? a.max() : kInfinity; }

// A result that is certainly outside int64 is undefined; one that only might be loses its bound.
Size Narrow(Size a, Size b, Wide low, Wide high) {
  if (a.undefined() || b.undefined()) return a.undefined() ? a : b;
  if (low > INT64_MAX || high < INT64_MIN) return Size::Undefined(Fault::kOverflow);
  return {static_cast<int64_t>(std::max<Wide>(low, INT64_MIN)),
          static_cast<int64_t>(std::min<Wide>(high, INT64_MAX))};
}

Wide FloorDivide(int64_t a, int64_t b) {
  if (b == -1) return -Wide{a};
  return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

}  // namespace

std::string Size::ToString() const {
  if (known()) return std::to_string(min_);
  if (undefined()) return fault() == Fault::kAbsent ? "None" : "undefined";
  return bounded() ? std::to_string(min_) + ".." + std::to_string(max_) : "?";
}

Size operator+(Size a, Size b) {
  if (int64_t sum = 0;
      a.known() && b.known() && !__builtin_add_overflow(a.value(), b.value(), &sum))
    return sum;
  return Narrow(a, b, Low(a) + Low(b), a.bounded() && b.bounded() ? High(a) + High(b) : kInfinity);
}

Size operator-(Size a, Size b) {
  return Narrow(a, b, b.bounded() ? Low(a) - High(b) : -kInfinity,
                a.bounded() ? High(a) - Low(b) : kInfinity);
}

Size operator*(Size a, Size b) {
  if (int64_t product = 0;
      a.known() && b.known() && !__builtin_mul_overflow(a.value(), b.value(), &product))
    return product;
  const auto [low, high] =
      std::minmax({Low(a) * Low(b), Low(a) * High(b), High(a) * Low(b), High(a) * High(b)});
  return Narrow(a, b, low, high);
}

Size operator/(Size a, Size b) {
  if (b.known() && b.value() == 0) return Size::Undefined(Fault::kZeroDivision);
  if (b.undefined()) return b;
  if (b.known() && (a.known() || b.value() > 0)) {
    const Wide low = FloorDivide(a.min(), b.value());
    if (a.known()) return Narrow(a, b, low, low);
    return Narrow(a, b, low, a.bounded() ? FloorDivide(a.max(), b.value()) : kInfinity);
  }
  if (a.min() < 0 || b.min() < 0) return Narrow(a, b, -kInfinity, kInfinity);
  return Narrow(a, b, Low(a) / High(b),
                a.bounded() ? High(a) / std::max<Wide>(Low(b), 1) : kInfinity);
}

Size operator%(Size a, Size b) {
  if (b.known() && b.value() == 0) return Size::Undefined(Fault::kZeroDivision);
  if (a.known() && b.known()) {
    const Wide remainder = a.value() - (FloorDivide(a.value(), b.value()) * b.value());
    return Narrow(a, b, remainder, remainder);
  }
  if (b.min() < 0) return Narrow(a, b, -kInfinity, kInfinity);
  return Narrow(a, b, 0, High(b) - 1);
}

Size Min(Size a, Size b) {
  return Narrow(a, b, std::min(Low(a), Low(b)), std::min(High(a), High(b)));
}

Size Max(Size a, Size b) {
  return Narrow(a, b, std::max(Low(a), Low(b)), std::max(High(a), High(b)));
}

Size Choose(Truth condition, Size if_true, Size if_false) {
  if (FaultOf(condition) != Fault::kNone) return Size::Undefined(FaultOf(condition));
  if (condition != Truth::kUnknown) return condition == Truth::kTrue ? if_true : if_false;
  if (if_true.undefined() || if_false.undefined()) return if_true.undefined() ? if_false : if_true;
  return {std::min(if_true.min(), if_false.min()), std::max(if_true.max(), if_false.max())};
}

Size UpTo(Size bound) {
  return bound.undefined() ? bound : Size(std::min<int64_t>(bound.max(), 0), bound.max());
}

}  // namespace opwright
