#include "generated/hardmax.h"

#include <numeric>

namespace opwright::ops::hardmax {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  int64_t at = 0;
  const auto put = [&](double value) { args.y[at++] = value; };
  put(attrs.count);
  put(attrs.third);
  put(attrs.flag);
  put(std::accumulate(attrs.text.begin(), attrs.text.end(), 0));
  put(attrs.data_format == DataFormatChoice::kColumns);
  put(static_cast<int>(attrs.kind));
  put(attrs.box.size());
  put(std::accumulate(attrs.counts.begin(), attrs.counts.end(), 0.0));
  put(std::accumulate(attrs.reals.begin(), attrs.reals.end(), 0.0));
  put(attrs.texts.size());
  put(attrs.kinds.size());
  put(attrs.maybe.value_or(-1));
  return Ok();
}

OPWRIGHT_DEFINE_HARDMAX

}  // namespace opwright::ops::hardmax
