#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace opwright {

// Remainders by a fixed divisor, with multiplications in place of the division.
template <class Word>
class Modulus {
  using Wide = std::conditional_t<sizeof(Word) == 4, uint64_t, __uint128_t>;

 public:
  explicit Modulus(Word divisor)
      : divisor_(divisor), reciprocal_(std::numeric_limits<Word>::max() / divisor) {}

  Word Of(Word value) const {
    // The estimate is the quotient or one less.
    const auto estimate = static_cast<Word>(Wide{value} * reciprocal_ >> (8 * sizeof(Word)));
    const Word rest = value - (estimate * divisor_);
    return rest >= divisor_ ? rest - divisor_ : rest;
  }

  // Random words below this are thrown away, which leaves every remainder equally likely.
  Word biased_words() const { return Of(Word{0} - divisor_); }

 private:
  Word divisor_;
  Word reciprocal_;
};

}  // namespace opwright
