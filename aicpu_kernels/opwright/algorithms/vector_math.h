// Elementary functions without branches or tables, so that loops over them vectorise. They use only
// correctly rounded operations, and so give the same bits on every processor.
#pragma once

#include <cstdint>

#include "opwright/base/simd.h"

namespace opwright {

// c0 + c1 x + c2 x^2 + ...
template <class Real, class... Rest>
inline Real Polynomial([[maybe_unused]] Real x, double c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return static_cast<Real>(c0);
  } else {
    return static_cast<Real>(c0) + (x * Polynomial(x, rest...));
  }
}

// Adding and then subtracting this rounds to an integer, which the sum holds in its low bits.
constexpr double kRoundingShift = 0x1.8p52;
constexpr float kRoundingShiftFloat = 0x1.8p23F;
constexpr double kLn2 = 0.6931471805599453;

// A non-negative integer as a double, by means that SSE2 and AVX2 have.
inline double ToDouble(uint64_t value) {
  const double high = BitCast<double>(value >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p52);
  return high + BitCast<double>((value & 0xFFFFFFFF) | 0x4330000000000000);
}

// e^x for x in [0, 700], within this relative error.
constexpr double kExpError = 1e-12;
inline double Exp(double x) {
  const double shifted = (x * (1 / kLn2)) + kRoundingShift;
  const double r = x - ((shifted - kRoundingShift) * kLn2);
  // Even and odd terms apart, which halves the chain of dependent operations.
  const double square = r * r;
  const double even = Polynomial(square, 1, 1. / 2, 1. / 24, 1. / 720, 1. / 40320, 1. / 3628800);
  const double odd = Polynomial(square, 1, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880);
  return BitCast<double>(BitCast<uint64_t>(even + (r * odd)) + (BitCast<uint64_t>(shifted) << 52));
}

// log((1 + s) / (1 - s)) for |s| up to 1/3, within 3e-7.
inline float LogRatio(float s) {
  return 2 * s * Polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11);
}

// log(1 + x) for x above -1, within 4e-7.
inline float Log1p(float x) {
  // Splits 1 + x into a power of two and a factor near 1. Where the power is 1, x itself is exact.
  const float sum = 1 + x;
  const int32_t exponent = (BitCast<int32_t>(sum) - BitCast<int32_t>(0.70710678F)) >> 23;
  const float factor =
      BitCast<float>(BitCast<uint32_t>(sum) - (static_cast<uint32_t>(exponent) << 23));
  const float rest = exponent == 0 ? x : factor - 1;
  return (static_cast<float>(exponent) * static_cast<float>(kLn2)) + LogRatio(rest / (2 + rest));
}

// e^x - 1 for x up to 0, within 4e-7.
inline float Expm1(float x) {
  const float clamped = x < -20.0F ? -20.0F : x;
  const float shifted = (clamped * static_cast<float>(1 / kLn2)) + kRoundingShiftFloat;
  const float r = clamped - ((shifted - kRoundingShiftFloat) * static_cast<float>(kLn2));
  const float scale = BitCast<float>((BitCast<uint32_t>(shifted) << 23) + 0x3F800000);
  const float small = r * Polynomial(r, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040);
  return (scale * small) + (scale - 1);
}

}  // namespace opwright
