#include "opwright/shape/checker.h"

#include <algorithm>
#include <limits>

#include "opwright/base/simd.h"
#include "opwright/shape/list.h"

namespace opwright {
namespace {

constexpr int64_t kMaxListLength = 65536;
constexpr const char* kHolds = "holds";

// Narrows `size` to what both say. Returns false if they contradict each other.
bool Merge(Size& size, Size other) {
  const Size both(std::max(size.min(), other.min()), std::min(size.max(), other.max()));
  if (both.undefined()) return false;
  size = both;
  return true;
}

bool MergeGroup(Shape& group, const Shape& actual, int first, int length) {
  if (!group.has_rank()) {
    group = Shape::Scalar();
    for (int i = 0; i < length; ++i) group.Append(actual[first + i]);
    return true;
  }
  if (group.rank() != length) return false;
  for (int i = 0; i < length; ++i) {
    Size size = group[i];
    if (!Merge(size, actual[first + i])) return false;
    group.Set(i, size);
  }
  return true;
}

template <class T, class Describe>
std::string ListOf(std::initializer_list<T> items, Describe describe) {
  std::string text = items.size() > 1 ? "one of " : "";
  for (const T& item : items) text += (&item == items.begin() ? "" : ", ") + describe(item);
  return text;
}

template <class T, class Value>
bool Contains(std::initializer_list<T> items, const Value& value) {
  return std::find(items.begin(), items.end(), value) != items.end();
}

// Returns the position of the first value outside [low, high], or -1.
template <class T>
int64_t FindOutside(const T* values, int64_t count, int64_t low, int64_t high) {
  if (count == 0) return -1;
  if (std::is_unsigned_v<T>) low = std::max<int64_t>(low, 0);
  if (low > high) return 0;
  const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  const auto outside = [=](T value) {
    return static_cast<uint64_t>(static_cast<int64_t>(value)) - static_cast<uint64_t>(low) > span;
  };
  const uint64_t any = Vectorized([=] {
    uint64_t found = 0;
    for (int64_t i = 0; i < count; ++i) found |= outside(values[i]) ? 1 : 0;
    return found;
  });
  const int64_t position =
      any == 0 ? count : std::find_if(values, values + count, outside) - values;
  // It is also not found if another thread has changed it meanwhile.
  return position == count ? -1 : position;
}

std::string Cause(Fault fault) { return fault == Fault::kNone ? "" : ": " + rule::Explain(fault); }

std::vector<int64_t> Coordinates(int64_t position, Dims dims) {
  std::vector<int64_t> coordinates(dims.size());
  for (int64_t axis = dims.size() - 1; axis >= 0; --axis) {
    coordinates[axis] = position % dims[axis];
    position /= dims[axis];
  }
  return coordinates;
}

}  // namespace

void Checker::RefuseBelow(const char* attribute, int64_t value, int64_t minimum) {
  if (ok()) status_ = InvalidArgument(attribute, " is ", value, ", but must be at least ", minimum);
}

void Checker::OneOf(const char* attribute, const std::string& value,
                    std::initializer_list<const char*> allowed) {
  if (!ok() || Contains(allowed, value)) return;
  const auto quote = [](const char* text) { return Join({"'", text, "'"}); };
  status_ = InvalidArgument(attribute, " is '", value, "', but must be ", ListOf(allowed, quote));
}

void Checker::OneOf(const char* attribute, int64_t value, std::initializer_list<int64_t> allowed) {
  if (!ok() || Contains(allowed, value)) return;
  status_ = InvalidArgument(attribute, " is ", value, ", but must be one of ", Dims(allowed));
}

void Checker::OneOf(const char* attribute, DType value, std::initializer_list<DType> allowed) {
  if (!ok() || Contains(allowed, value)) return;
  status_ = InvalidArgument(attribute, " is ", DTypeName(value), ", but must be ",
                            ListOf(allowed, DTypeName));
}

void Checker::Count(const char* input, size_t given, const char* attribute, int64_t expected) {
  if (!ok() || static_cast<int64_t>(given) == expected) return;
  status_ = InvalidArgument("input '", input, "' has ", given, " tensors, but ", attribute, " is ",
                            expected);
}

void Checker::RefuseType(const Operand& input, std::initializer_list<DType> allowed) {
  if (!ok()) return;
  status_ = InvalidArgument("input '", input.name, "' is ", DTypeName(input.spec.dtype),
                            ", but must be ", ListOf(allowed, DTypeName));
}

void Checker::RefuseType(const Operand& input, const char* variable, DType bound) {
  if (!ok()) return;
  status_ = InvalidArgument("input '", input.name, "' is ", DTypeName(input.spec.dtype),
                            ", but must be ", variable, ", which is ", DTypeName(bound));
}

void Checker::RefuseShape(const Operand& input, const char* verb, const Shape& actual,
                          const std::string& cause) {
  status_ = InvalidArgument("input '", input.name, "' ", verb, " ", actual.ToString(),
                            ", but must be ", input.pattern, cause);
}

void Checker::MatchShape(const Operand& input, const char* verb, const Shape& actual,
                         std::initializer_list<Term> pattern) {
  if (!ok() || !actual.has_rank()) return;
  const bool has_group = std::any_of(pattern.begin(), pattern.end(),
                                     [](const Term& term) { return term.group != nullptr; });
  const int fixed = static_cast<int>(pattern.size()) - (has_group ? 1 : 0);
  if (has_group ? actual.rank() < fixed : actual.rank() != fixed) {
    return RefuseShape(input, verb, actual,
                       Join({", of rank ", has_group ? "at least " : "", fixed}));
  }
  int axis = 0;
  for (const Term& term : pattern) {
    const auto refuse = [&](const std::string& value) {
      RefuseShape(input, verb, actual, Join({" with ", term.name, " = ", value}));
    };
    if (term.group != nullptr) {
      const int length = actual.rank() - fixed;
      if (!MergeGroup(*term.group, actual, axis, length)) return refuse(term.group->ToString());
      axis += length;
      continue;
    }
    const Size dim = actual[axis++];
    if (term.size != nullptr && !Merge(*term.size, dim)) return refuse(term.size->ToString());
    if (term.attribute != nullptr && Violates(dim == *term.attribute)) {
      return refuse(std::to_string(*term.attribute));
    }
  }
}

Shape Checker::ValuesOf(const Operand& input) {
  const TensorSpec& spec = input.spec;
  if (!ok() || !spec.shape.has_rank()) return {};
  if (spec.shape.rank() != 1 || spec.shape[0].min() > kMaxRank) {
    status_ = InvalidArgument("input '", input.name, "' has shape ", spec.shape.ToString(),
                              ", but must be a vector of at most ", kMaxRank, " sizes");
    return {};
  }
  if (!spec.shape[0].known()) return {};
  Shape values = Shape::Scalar();
  for (int axis = 0; axis < spec.shape[0].value(); ++axis) values.Append(Size());
  if (spec.data == nullptr) return values;
  VisitIntegerType(spec.dtype, [&](auto zero) {
    const auto* sizes = static_cast<const decltype(zero)*>(spec.data);
    for (int axis = 0; axis < values.rank(); ++axis) {
      values.Set(axis, static_cast<int64_t>(sizes[axis]));
    }
  });
  for (int axis = 0; axis < values.rank(); ++axis) {
    if (values[axis].min() < 0) RefuseShape(input, kHolds, values, " with no negative size");
  }
  return values;
}

void Checker::MatchValues(const Operand& input, std::initializer_list<Term> pattern) {
  MatchShape(input, kHolds, ValuesOf(input), pattern);
}

void Checker::Compare(const Operand& input, const char* verb, const Shape& actual, int axis,
                      const char* expression, Size expected) {
  if (!ok() || !actual.has_rank()) return;
  if (!Violates(actual[axis < 0 ? axis + actual.rank() : axis] == expected)) return;
  const std::string value = expected.ToString() + Cause(expected.fault());
  RefuseShape(input, verb, actual,
              value == expression ? "" : Join({" with ", expression, " = ", value}));
}

void Checker::Dim(const Operand& input, int axis, const char* expression, Size expected) {
  Compare(input, kHasShape, input.spec.shape, axis, expression, expected);
}

void Checker::Value(const Operand& input, int axis, const char* expression, Size expected) {
  Compare(input, kHolds, ValuesOf(input), axis, expression, expected);
}

void Checker::Refuse(const char* id, const char* rule, std::initializer_list<Piece> values) {
  status_ =
      InvalidArgument(id, " failed: ", rule,
                      values.size() == 0 ? "" : Join({" (", Join(values), ")"}), Cause(fault_));
}

Status Checker::Undefined(const char* name, const char* definition, Fault fault) {
  return InvalidArgument(name, " = ", definition, " has no value", Cause(fault));
}

void Checker::AllWithin(const char* id, const char* rule, const Operand& input, Size low,
                        Size high) {
  const TensorSpec& spec = input.spec;
  if (!ok() || spec.data == nullptr) return;
  if ((low.undefined() || high.undefined()) && Violates(low <= high)) return Refuse(id, rule, {});
  VisitIntegerType(spec.dtype, [&](auto zero) {
    const auto* values = static_cast<const decltype(zero)*>(spec.data);
    const int64_t bad = FindOutside(values, Product(spec.shape).value(), low.min(), high.max());
    if (bad < 0) return;
    Refuse(id, rule,
           {input.name, Dims(Coordinates(bad, spec.shape.dims())), " is ", +values[bad],
            ", outside ", low.min(), "..", high.max()});
  });
}

void Checker::Output(const char* name, TensorSpec& output, DType dtype,
                     std::initializer_list<Part> parts) {
  if (!ok()) return;
  output.dtype = dtype;
  Shape& shape = output.shape;
  shape = Shape::Scalar();
  output.chosen_axes = 0;
  bool has_rank = true;
  for (const Part& part : parts) {
    if (part.list == nullptr) {
      if (part.is_chosen && shape.rank() < kMaxRank) output.chosen_axes |= 1U << shape.rank();
      shape.Append(part.size);
    } else if (part.list->fault() != Fault::kNone) {
      status_ = InvalidArgument(rule::Explain(part.list->fault()), ", so output '", name,
                                "' has no shape");
      return;
    } else {
      has_rank &= part.list->known();
      for (int64_t i = 0; i < part.list->size(); ++i) shape.Append((*part.list)[i]);
    }
  }
  for (int axis = 0; axis < shape.rank() && ok(); ++axis) {
    const Size dim = shape[axis];
    if (dim.undefined() || dim.max() < 0) {
      status_ = InvalidArgument("output '", name, "' would have shape ", shape.ToString(),
                                dim.undefined() ? Cause(dim.fault()) : ": a size is negative");
    } else if (dim.min() < 0) {
      shape.Set(axis, {0, dim.max()});
    }
  }
  if (!has_rank) shape = Shape();
}

void Checker::Outputs(const char* name, ComputedList& outputs, DType dtype,
                      const rule::List<rule::List<Size>>& shapes) {
  if (ok() && shapes.fault() != Fault::kNone) {
    status_ = InvalidArgument("output '", name, "' has no shapes", Cause(shapes.fault()));
  }
  outputs.has_length = shapes.known();
  outputs.resize(shapes.known() ? ListLength("the number of outputs", shapes.size()) : 1);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto shape = shapes.known() ? shapes[static_cast<int64_t>(i)] : rule::List<Size>::Any();
    Output(name, outputs[i], dtype, {shape});
  }
}

size_t Checker::ListLength(const char* attribute, int64_t count) {
  if (ok() && (count < 0 || count > kMaxListLength)) {
    status_ = InvalidArgument(attribute, " is ", count, ", but a list holds from 0 to ",
                              kMaxListLength, " tensors");
  }
  return ok() ? count : 0;
}

}  // namespace opwright
