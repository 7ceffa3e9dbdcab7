#include "generated/image_projective_transform_v2.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace opwright::ops::image_projective_transform_v2 {
namespace {

// Pixels of a row are located this many at a time.
constexpr int kRun = 128;

// Where each output pixel of a run comes from along one axis.
struct Sources {
  // The nearest or the lower neighbour. Far outside the image it is just outside.
  alignas(64) int32_t index[kRun];
  // The shares of that neighbour and of the next.
  alignas(64) float near[kRun];
  alignas(64) float far[kRun];
};

inline float Clamp(float value, float low, float high) {
  const float above = value > low ? value : low;
  return above < high ? above : high;
}

// The steps of these two round as TensorFlow's do.
inline float Reflect(float at, float size) {
  const float period = 2 * size;
  const float within = at - (period * std::trunc(at / period));
  const float from_below = within < -size ? within + period : -within - 1;
  const float from_above = within >= size ? period - within - 1 : within;
  return at < 0 ? from_below : from_above;
}

inline float Wrap(float at, float size) {
  const float laps = std::trunc(at / (size - 1));
  return at - (size * (at < 0 ? laps - 1 : laps));
}

inline void Locate(const Attrs& attrs, float* __restrict at, int count, int64_t length,
                   Sources& sources) {
  const auto size = static_cast<float>(length);
  const auto fold = [&](auto bring_inside) {
    for (int i = 0; i < count; ++i) {
      const float moved = Clamp(at[i], 0, size - 1) == at[i] ? at[i] : bring_inside(at[i], size);
      at[i] = std::fabs(at[i]) <= FLT_MAX ? Clamp(moved, 0, size - 1) : at[i];
    }
  };
  if (attrs.fill_mode == FillModeChoice::kReflect)
    fold([](float x, float n) { return Reflect(x, n); });
  if (attrs.fill_mode == FillModeChoice::kWrap) fold([](float x, float n) { return Wrap(x, n); });
  if (attrs.fill_mode == FillModeChoice::kNearest) fold([](float x, float /*n*/) { return x; });

  const bool nearest = attrs.interpolation == InterpolationChoice::kNearest;
  for (int i = 0; i < count; ++i) {
    const float bounded = Clamp(at[i], -2, size + 1);
    // Halves round away from zero.
    const float rounded = bounded + (bounded < 0 ? -0.49999997F : 0.49999997F);
    const auto whole = static_cast<int32_t>(nearest ? rounded : bounded);
    const int32_t index = whole - (!nearest && static_cast<float>(whole) > bounded ? 1 : 0);
    sources.index[i] = index;
    sources.near[i] = static_cast<float>(index + 1) - bounded;
    sources.far[i] = bounded - static_cast<float>(index);
  }
}

template <class T>
struct Image {
  bool Has(int32_t y, int32_t x) const {
    return static_cast<uint64_t>(y) < static_cast<uint64_t>(height) &&
           static_cast<uint64_t>(x) < static_cast<uint64_t>(width);
  }
  int64_t Position(int32_t y, int32_t x) const { return ((y * width) + x) * channels; }

  const T* data;
  int64_t height;
  int64_t width;
  int64_t channels;
};

template <class T>
inline void CopyNearest(Image<T> image, const Sources& ys, const Sources& xs, int count, T* out) {
  int64_t sources[kRun];
  for (int i = 0; i < count; ++i) {
    sources[i] =
        image.Has(ys.index[i], xs.index[i]) ? image.Position(ys.index[i], xs.index[i]) : -1;
  }
  for (int64_t c = 0; c < image.channels; ++c) {
    for (int i = 0; i < count; ++i)
      out[(i * image.channels) + c] = sources[i] < 0 ? T(0) : image.data[sources[i] + c];
  }
}

// One channel at a time: the four neighbours are gathered, and then blended as vectors.
template <class T>
inline void Blend(Image<T> image, const Sources& ys, const Sources& xs, int count, T* out) {
  using Stored = typename Element<T>::Stored;
  const int64_t down = image.width * image.channels;
  for (int64_t c = 0; c < image.channels; ++c) {
    const Stored* const plane = reinterpret_cast<const Stored*>(image.data) + c;
    alignas(64) Stored corners[4][kRun];
    for (int i = 0; i < count; ++i) {
      const int32_t y = ys.index[i];
      const int32_t x = xs.index[i];
      const int64_t at = image.Position(y, x);
      const bool inside = image.Has(y, x) && image.Has(y + 1, x + 1);
      corners[0][i] = inside || image.Has(y, x) ? plane[at] : 0;
      corners[1][i] = inside || image.Has(y, x + 1) ? plane[at + image.channels] : 0;
      corners[2][i] = inside || image.Has(y + 1, x) ? plane[at + down] : 0;
      corners[3][i] = inside || image.Has(y + 1, x + 1) ? plane[at + down + image.channels] : 0;
    }
    alignas(64) Stored blended[kRun];
    for (int i = 0; i < count; ++i) {
      const auto corner = [&](int k) {
        return static_cast<float>(Element<T>::Load(corners[k][i]));
      };
      const float upper = (xs.near[i] * corner(0)) + (xs.far[i] * corner(1));
      const float lower = (xs.near[i] * corner(2)) + (xs.far[i] * corner(3));
      blended[i] = Element<T>::Store(Convert<T>((ys.near[i] * upper) + (ys.far[i] * lower)));
    }
    for (int i = 0; i < count; ++i)
      reinterpret_cast<Stored*>(out)[(i * image.channels) + c] = blended[i];
  }
}

// Finds the sources of `count` pixels of row `y`, from column `first` on.
void LocateRun(const Attrs& attrs, const float* transform, int64_t y, int32_t first, int count,
               Dims image_dims, Sources& ys, Sources& xs) {
  Vectorized([&, y = static_cast<float>(y), first, lanes = (count + 15) / 16 * 16] {
    float t[8];
    std::copy_n(transform, 8, t);
    alignas(64) float from_x[kRun];
    alignas(64) float from_y[kRun];
    for (int i = 0; i < lanes; ++i) {
      const float x = static_cast<float>(first) + static_cast<float>(i);
      const float divisor = (t[6] * x) + (t[7] * y) + 1;
      from_x[i] = ((t[0] * x) + (t[1] * y) + t[2]) / divisor;
      from_y[i] = ((t[3] * x) + (t[4] * y) + t[5]) / divisor;
    }
    Locate(attrs, from_y, lanes, image_dims[1], ys);
    Locate(attrs, from_x, lanes, image_dims[2], xs);
  });
}

}  // namespace

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const Out<T> output = args.transformed_images;
  if (output.size() == 0) return Ok();
  const int64_t row_size = args.out_width * args.channels;
  ParallelFor(args.batch * args.out_height, 1 + (4096 / row_size), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t item = row / args.out_height;
      const Image<T> image = {args.images.data() + (item * (args.images.size() / args.batch)),
                              args.height, args.width, args.channels};
      for (int64_t first = 0; first < args.out_width; first += kRun) {
        const auto count = static_cast<int>(std::min<int64_t>(kRun, args.out_width - first));
        Sources ys;
        Sources xs;
        LocateRun(attrs, &args.transforms(args.count == 1 ? 0 : item, 0), row % args.out_height,
                  static_cast<int32_t>(first), count, args.images.dims(), ys, xs);
        T* const out = output.data() + (row * row_size) + (first * args.channels);
        if (attrs.interpolation == InterpolationChoice::kNearest) {
          Vectorized([&, image, count, out] { CopyNearest(image, ys, xs, count, out); });
        } else {
          Vectorized([&, image, count, out] { Blend(image, ys, xs, count, out); });
        }
      }
    }
  });
  return Ok();
}

OPWRIGHT_DEFINE_IMAGE_PROJECTIVE_TRANSFORM_V2

}  // namespace opwright::ops::image_projective_transform_v2
