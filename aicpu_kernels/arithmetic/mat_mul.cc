#include "generated/mat_mul.h"

#include <Eigen/Core>
#include <algorithm>

#include "opwright/algorithms/elementwise.h"
#include "opwright/kernel/buffer.h"

namespace opwright::ops::mat_mul {
namespace {

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Eigen's rounding depends on the size of its operands, so the blocks must not follow the split.
constexpr int64_t kRowsPerBlock = 128;

template <class Scalar>
void Multiply(const Scalar* a, const Scalar* b, Scalar* product, int64_t rows, int64_t inner,
              int64_t columns) {
  const int64_t blocks = (rows + kRowsPerBlock - 1) / kRowsPerBlock;
  ParallelFor(blocks, 1 + (1024 / std::max<int64_t>(inner * columns, 1)),
              [=](int64_t begin, int64_t end) {
                for (int64_t row = begin * kRowsPerBlock; row < std::min(end * kRowsPerBlock, rows);
                     row += kRowsPerBlock) {
                  const int64_t height = std::min(kRowsPerBlock, rows - row);
                  Eigen::Map<Matrix<Scalar>>(product + (row * columns), height, columns).noalias() =
                      Eigen::Map<const Matrix<Scalar>>(a + (row * inner), height, inner) *
                      Eigen::Map<const Matrix<Scalar>>(b, inner, columns);
                }
              });
}

// A row-major operand of Scalars, copied to `storage` unless it is one already. Transposing here
// keeps Eigen's product, which is slow to compile, to one form for each Scalar.
template <class Scalar, class T>
const Scalar* Prepare(In<T> matrix, bool transpose, Buffer<Scalar>& storage) {
  if (!transpose && sizeof(T) == sizeof(Scalar))
    return reinterpret_cast<const Scalar*>(matrix.data());
  Scalar* const copy = storage.Reserve(matrix.size());
  const int64_t rows = matrix.dim(0);
  const int64_t columns = matrix.dim(1);
  constexpr int64_t kBand = 16;
  for (int64_t band = 0; band < rows && columns > 0; band += kBand) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = band; row < std::min(band + kBand, rows); ++row) {
        const int64_t position = (row * columns) + column;
        copy[transpose ? (column * rows) + row : position] =
            Wrapping(Load(matrix.data(), position));
      }
    }
  }
  return copy;
}

}  // namespace

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.product.size() == 0) return Ok();
  using Scalar = decltype(Wrapping(ValueOf<T>()));
  constexpr bool kInPlace = sizeof(T) == sizeof(Scalar);
  Buffer<Scalar> a;
  Buffer<Scalar> b;
  Buffer<Scalar> wide;
  Scalar* const product =
      kInPlace ? reinterpret_cast<Scalar*>(args.product.data()) : wide.Reserve(args.product.size());
  Multiply(Prepare(args.a, attrs.transpose_a, a), Prepare(args.b, attrs.transpose_b, b), product,
           args.product.dim(0), attrs.transpose_a ? args.a_rows : args.a_columns,
           args.product.dim(1));
  if constexpr (!kInPlace) Generate(args.product, [=](int64_t i) { return product[i]; });
  return Ok();
}

OPWRIGHT_DEFINE_MAT_MUL

}  // namespace opwright::ops::mat_mul
