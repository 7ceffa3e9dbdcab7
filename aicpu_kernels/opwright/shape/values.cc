#include "opwright/shape/values.h"

#include <cmath>

#include "opwright/base/simd.h"

namespace opwright::rule {
namespace {

// Rules are compiled without Eigen, whose types these are.
double FromFloat16(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  const double special = fraction == 0 ? HUGE_VAL : NAN;
  const double finite =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  return std::copysign(exponent == 0x1F ? special : finite, (bits & 0x8000) != 0 ? -1 : 1);
}

template <class T>
T ElementAt(const Source& source, int64_t index) {
  return static_cast<const T*>(source.data)[index];
}

// `source.first` is the dtype. One that the declaration rules out is refused by another check.
template <class T>
T Load(const Source& source, int64_t index);

template <>
Size Load(const Source& source, int64_t index) {
  const auto dtype = static_cast<DType>(source.first);
  if (dtype == DType::kBool) return ElementAt<uint8_t>(source, index) != 0 ? 1 : 0;
  Size found = Size::Any();
  VisitIntegerType(dtype, [&](auto zero) {
    const auto value = ElementAt<decltype(zero)>(source, index);
    const bool fits = dtype != DType::kUint64 || static_cast<int64_t>(value) >= 0;
    found = fits ? Size(static_cast<int64_t>(value)) : Size::Undefined(Fault::kOverflow);
  });
  return found;
}

template <>
Truth Load(const Source& source, int64_t index) {
  return Load<Size>(source, index) != 0;
}

template <>
Real Load(const Source& source, int64_t index) {
  switch (static_cast<DType>(source.first)) {
    case DType::kFloat64: return Real(ElementAt<double>(source, index));
    case DType::kFloat32: return Real(ElementAt<float>(source, index));
    case DType::kFloat16: return Real(FromFloat16(ElementAt<uint16_t>(source, index)));
    case DType::kBfloat16:
      return Real(BitCast<float>(uint32_t{ElementAt<uint16_t>(source, index)} << 16));
    default: return Real(Load<Size>(source, index));
  }
}

}  // namespace

Truth operator==(const Text& a, const Text& b) {
  if (a.known() && b.known()) return Is(a.value() == b.value());
  const Fault fault = a.fault() != Fault::kNone ? a.fault() : b.fault();
  return fault != Fault::kNone ? Undefined(fault) : Truth::kUnknown;
}

Size Len(const Text& text) {
  if (text.known()) return static_cast<int64_t>(text.value().size());
  return text.fault() != Fault::kNone ? Size::Undefined(text.fault()) : Size();
}

List<Size> PartialShape(const List<Size>& dims) {
  if (!dims.known()) return dims;
  if (dims.size() == 1 && dims[0].value() == -2) return List<Size>::Any();
  List<Size> shape;
  for (int64_t i = 0; i < dims.size(); ++i) shape.Append(dims[i].value() < 0 ? Size() : dims[i]);
  return shape;
}

List<Size> ShapeOf(const Tensor& tensor) {
  if (tensor.known()) return ViewOf(tensor.value()->shape);
  return List<Size>::Undefined(tensor.fault());
}

template <class T>
List<T> ElementsOf(const Tensor& tensor) {
  if (!tensor.known()) return List<T>::Undefined(tensor.fault());
  const TensorSpec& spec = *tensor.value();
  const Size count = Product(spec.shape);
  if (!count.known()) return List<T>::Any();
  if (spec.data != nullptr) {
    return {Load<T>, Source{spec.data, static_cast<int64_t>(spec.dtype)}, count.value()};
  }
  // Looping over a great many unknown values would take time, and tell next to nothing.
  constexpr int64_t kMostUnknown = 1024;
  if (count.value() > kMostUnknown) return List<T>::Any();
  return {[](const Source& /*source*/, int64_t /*index*/) { return UnknownAs<T>(); }, Source(),
          count.value()};
}

template List<Truth> ElementsOf(const Tensor&);
template List<Size> ElementsOf(const Tensor&);
template List<Real> ElementsOf(const Tensor&);

std::string Show(Truth truth) {
  if (FaultOf(truth) != Fault::kNone) return Show(Size::Undefined(FaultOf(truth)));
  if (truth == Truth::kUnknown) return "?";
  return truth == Truth::kTrue ? "true" : "false";
}

std::string Show(const Text& text) {
  if (text.known()) return "'" + std::string(text.value()) + "'";
  return text.fault() != Fault::kNone ? Show(Size::Undefined(text.fault())) : "?";
}

}  // namespace opwright::rule
