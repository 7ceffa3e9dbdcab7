#include "opwright/adapter/launch.h"

#include <algorithm>
#include <cstdarg>
#include <cstring>

#include "cust_cpu_utils.h"
#include "opwright/base/host.h"
#include "opwright/kernel/parallel.h"

namespace opwright {
namespace {

// The SDK's status.h is not in every toolkit.
constexpr uint32_t kStatusOk = 0;
constexpr uint32_t kStatusParamInvalid = 1;
constexpr uint32_t kStatusInnerError = 2;

// A string tensor is one of these for each element, then the bytes, each string followed by a NUL.
struct StringHead {
  int64_t offset;
  int64_t length;
};

template <class... Pieces>
[[gnu::cold]] Status BrokenShape(const Pieces&... pieces) {
  return {kOpwrightBrokenShape, {pieces...}};
}

bool IsKnown(const Shape& shape) {
  bool known = shape.has_rank();
  for (int axis = 0; axis < shape.rank(); ++axis) known &= shape[axis].known();
  return known;
}

// A device allocates a dynamic output at its bound and reads the real dimensions back.
void FitOutput(const char* name, aicpu::Tensor& tensor, const Shape& needed) {
  if (!IsKnown(needed)) {
    Fail(BrokenShape("output '", name, "' has shape ", needed.ToString(), " at launch; a shape ",
                     "function must settle it, and gets only the values that its `reads` names"));
  }
  const auto given = tensor.GetTensorShape();
  const Dims dims = needed.dims();
  bool fits = given->GetDims() == needed.rank();
  bool shrinks = false;
  for (int axis = 0; fits && axis < needed.rank(); ++axis) {
    fits = given->GetDimSize(axis) >= dims[axis];
    shrinks |= given->GetDimSize(axis) > dims[axis];
  }
  if (!fits) {
    Fail(InvalidArgument("output '", name, "' needs shape ", dims, ", but the caller allocated ",
                         Dims(given->GetDimSizes())));
  }
  if (!shrinks) return;
  // The API wants a vector, and a new one for each output would show in a small call.
  thread_local std::vector<int64_t> chosen;
  chosen.assign(dims.begin(), dims.end());
  given->SetDimSizes(chosen);
}

bool IsEmpty(const Shape& shape) { return Product(shape).max() == 0; }

void PackStrings(const Buffer<String>& strings, char* buffer) {
  auto* heads = reinterpret_cast<StringHead*>(buffer);
  auto offset = static_cast<int64_t>(strings.size() * sizeof(StringHead));
  for (const String text : strings) {
    const auto length = static_cast<int64_t>(text.size());
    *heads++ = {offset, length};
    if (length > 0) std::memcpy(buffer + offset, text.data(), length);
    buffer[offset + length] = '\0';
    offset += length + 1;
  }
}

}  // namespace

Launch*& Launch::Current() {
  thread_local Launch* current = nullptr;
  return current;
}

uint32_t Launch::Run(aicpu::CpuKernelContext& context, Status (*body)(Launch&)) noexcept {
  Launch launch(context);
  Launch*& current = Current();
  current = &launch;
  const Status status = [&] {
    try {
      return body(launch);
    } catch (...) {
      return StatusOfCurrentException();
    }
  }();
  current = nullptr;
  if (status.ok()) return kStatusOk;
  if (!ReportToHost(status)) {
    aicpu::CustCpuKernelUtils::CustLogError(context, "%s", status.ToString().c_str());
  }
  return status.code() == kOpwrightInvalidArgument ? kStatusParamInvalid : kStatusInnerError;
}

bool Launch::FindAttrs() {
  std::vector<int64_t> words;
  attributes().Get(Stamp::kAttribute, words);
  std::optional<Stamp> stamp = Stamp::FromWords(std::move(words));
  if (!stamp) return false;
  stamp_ = std::move(*stamp);
  shared_attrs_ = internal::AttributeValues().Find(stamp_.attrs);
  return shared_attrs_ != nullptr;
}

void* Launch::Keep(int64_t bytes) {
  const int64_t padded = (bytes + 15) / 16 * 16;
  if (padded > static_cast<int64_t>(sizeof small_) - small_used_) {
    return large_.emplace_front(bytes).data();
  }
  return small_ + std::exchange(small_used_, small_used_ + padded);
}

void Launch::Freeze(TensorSpec& input) {
  const Size bytes = Product(input.shape) * DTypeBytes(input.dtype);
  if (!input.present || !bytes.known() || bytes.value() == 0) return;
  input.data = std::memcpy(Keep(bytes.value()), input.data, bytes.value());
}

void Launch::Freeze(std::vector<TensorSpec>& inputs) {
  for (TensorSpec& input : inputs) Freeze(input);
}

Dims Launch::DimsOf(const rule::List<Size>& list) {
  if (!list.known()) return {};
  auto* const values =
      static_cast<int64_t*>(Keep(list.size() * static_cast<int64_t>(sizeof(int64_t))));
  for (int64_t i = 0; i < list.size(); ++i) values[i] = list[i].value();
  return {values, list.size()};
}

void Launch::Describe(const char* name, TensorSpec& input) {
  const aicpu::Tensor* tensor = context_.Input(next_input_++);
  if (tensor == nullptr) Fail(InvalidArgument("input '", name, "' is missing"));
  input.dtype = static_cast<DType>(tensor->GetDataType());
  input.data = tensor->GetData();
  const auto shape = tensor->GetTensorShape();
  input.shape = Shape::Scalar();
  for (int32_t axis = 0, rank = shape->GetDims(); axis < rank; ++axis) {
    input.shape.Append(shape->GetDimSize(axis));
  }
  for (const int64_t dim : input.shape.dims()) {
    if (dim < 0) Fail(InvalidArgument("input '", name, "' has shape ", input.shape.dims()));
  }
  if (input.data == nullptr && !IsEmpty(input.shape)) {
    Fail(InvalidArgument("input '", name, "' has no data"));
  }
}

void Launch::DescribeOptional(const char* name, TensorSpec& input) {
  // An engine leaves an absent input out. An export may fill its place with a constant, and a
  // caller that runs no InferShape with a scalar that has no data.
  bool has_placeholder = true;
  if (next_optional_ < stamp_.present.size()) {
    input.present = stamp_.present[next_optional_++] != 0;
    has_placeholder = context_.GetInputsSize() > stamp_.inputs;
  } else {
    const aicpu::Tensor* tensor = context_.Input(next_input_);
    input.present = tensor != nullptr &&
                    (tensor->GetData() != nullptr || tensor->GetTensorShape()->GetDims() > 0);
  }
  if (input.present) {
    Describe(name, input);
  } else if (has_placeholder) {
    ++next_input_;
  }
}

void Launch::Describe(const char* name, int64_t count, std::vector<TensorSpec>& inputs) {
  if (count < 0 || count > context_.GetInputsSize()) {
    Fail(InvalidArgument("input '", name, "' should have ", count, " tensors, but the op has ",
                         context_.GetInputsSize(), " inputs"));
  }
  inputs.resize(count);
  for (TensorSpec& input : inputs) Describe(name, input);
}

const String* Launch::UnpackStrings(const TensorSpec& input) {
  const Buffer<String>& strings = unpacked_.emplace_front(Product(input.shape).value());
  const auto* buffer = static_cast<const char*>(input.data);
  const auto* heads = static_cast<const StringHead*>(input.data);
  ParallelFor(strings.size(), 8192, [=, views = strings.data()](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      views[i] = String(buffer + heads[i].offset, heads[i].length);
  });
  return strings.data();
}

aicpu::Tensor& Launch::NextOutput(const char* name, const TensorSpec& output) {
  aicpu::Tensor* tensor = context_.Output(next_output_++);
  if (tensor == nullptr) Fail(InvalidArgument("output '", name, "' is missing"));
  const auto dtype = static_cast<DType>(tensor->GetDataType());
  if (dtype != output.dtype) {
    Fail(InvalidArgument("output '", name, "' is ", DTypeName(dtype), ", but must be ",
                         DTypeName(output.dtype)));
  }
  return *tensor;
}

void* Launch::FixedOutput(const char* name, const TensorSpec& output) {
  aicpu::Tensor& tensor = NextOutput(name, output);
  FitOutput(name, tensor, output.shape);
  if (tensor.GetData() == nullptr && !IsEmpty(output.shape)) {
    return Provide(name, next_output_ - 1, tensor.CalcDataSizeByShape());
  }
  return tensor.GetData();
}

PendingOutput& Launch::Defer(const char* name, TensorSpec& output, size_t element_size) {
  NextOutput(name, output);
  return pending_.emplace_front(
      PendingOutput{name, next_output_ - 1, element_size, &output, false, {}});
}

void* Launch::Provide(const char* name, uint32_t index, uint64_t bytes) {
  if (host == nullptr) Fail(InvalidArgument("output '", name, "' has no memory"));
  void* data = host->allocate_output(index, bytes);
  if (data == nullptr) {
    Fail(ResourceExhausted("cannot allocate ", bytes, " bytes for output '", name, "'"));
  }
  return data;
}

View<char> AllocatePending(PendingOutput& output, Dims counts) {
  Launch* const launch = Launch::Current();
  if (launch == nullptr || output.allocated ||
      counts.size() != __builtin_popcount(output.spec->chosen_axes)) {
    Fail(BrokenShape("output '", output.name,
                     "' must be allocated once, outside ParallelFor, with ",
                     __builtin_popcount(output.spec->chosen_axes), " count(s)"));
  }
  Shape& shape = output.spec->shape;
  const int64_t* count = counts.begin();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if ((output.spec->chosen_axes >> axis & 1) == 0) continue;
    if (*count < 0 || *count > shape[axis].max()) {
      Fail(BrokenShape("output '", output.name, "' was given the count ", *count,
                       ", which passes its bound of ", shape[axis].max()));
    }
    shape.Set(axis, *count++);
  }
  aicpu::Tensor& tensor = *launch->context_.Output(output.index);
  FitOutput(output.name, tensor, shape);
  output.allocated = true;

  const Size elements = Product(shape);
  const Size bytes = elements * static_cast<int64_t>(output.element_size);
  if (bytes.undefined()) Fail(ResourceExhausted("output '", output.name, "' is too large"));
  void* data = tensor.GetData();
  if (output.element_size == 0) {
    output.strings = Buffer<String>(elements.value(), String());
    data = output.strings.data();
  } else if (data == nullptr && bytes.value() > 0) {
    data = launch->Provide(output.name, output.index, bytes.value());
  }
  return {static_cast<char*>(data), shape.dims()};
}

String KeepString(std::string text) {
  Launch* const launch = Launch::Current();
  if (launch == nullptr) Fail(Internal("KeepString was called inside ParallelFor"));
  return launch->kept_.emplace_front(std::move(text));
}

Status Launch::FinishOutputs() {
  for (const PendingOutput& output : pending_) {
    if (!output.allocated)
      return BrokenShape("the kernel never allocated output '", output.name, "'");
    if (output.element_size != 0) continue;
    if (host == nullptr) {
      return Unimplemented("output '", output.name, "' holds strings, which need the simulator");
    }
    uint64_t bytes = 0;
    for (const String text : output.strings) bytes += sizeof(StringHead) + text.size() + 1;
    PackStrings(output.strings, static_cast<char*>(Provide(output.name, output.index, bytes)));
  }
  return Ok();
}

Status Launch::SameCount(const char* size, const TensorSpec& a, int nth_a, const TensorSpec& b,
                         int nth_b) {
  const auto count_of = [](const TensorSpec& output, int nth) {
    uint32_t axes = output.chosen_axes;
    for (int i = 0; i < nth; ++i) axes &= axes - 1;
    return output.shape.dims()[__builtin_ctz(axes)];
  };
  const int64_t first = count_of(a, nth_a);
  const int64_t second = count_of(b, nth_b);
  if (first == second) return Ok();
  return BrokenShape("the kernel chose both ", first, " and ", second, " for '", size, "'");
}

Status Launch::SameCount(const char* size, const std::vector<TensorSpec>& a, int nth_a,
                         const std::vector<TensorSpec>& b, int nth_b) {
  for (size_t i = 0; i < a.size(); ++i) {
    OPWRIGHT_RETURN_IF_ERROR(SameCount(size, a[i], nth_a, b[i], nth_b));
  }
  return Ok();
}

}  // namespace opwright
