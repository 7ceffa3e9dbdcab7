#include "opwright/inference.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "opwright/base/host.h"

namespace opwright {
namespace {

using Ranges = std::vector<std::pair<int64_t, int64_t>>;

constexpr int64_t kUnknownDim = -1;
constexpr int64_t kUnknownRank = -2;
constexpr int64_t kNoBound = -1;
// A device hands back at most this many dimensions of a data-dependent output.
constexpr int kMaxDynamicRank = 8;
// GE gives InferShape the values of a computed input only if this attribute names the input.
constexpr char kValueInputs[] = "_op_infer_depends";

std::string ToString(const ge::AscendString& text) {
  return text.GetString() == nullptr ? "" : text.GetString();
}

void ReadDesc(const ge::TensorDesc& desc, TensorSpec& spec) {
  const ge::DataType dtype = desc.GetDataType();
  spec.dtype = dtype == ge::DT_UNDEFINED ? DType::kUnknown : static_cast<DType>(dtype);
  const std::vector<int64_t> dims = desc.GetShape().GetDims();
  if (dims.size() == 1 && dims[0] == kUnknownRank) return;
  spec.shape = Shape::Of(dims);
  Ranges ranges;
  if (desc.GetShapeRange(ranges) != ge::GRAPH_SUCCESS || ranges.size() != dims.size()) return;
  for (int axis = 0; axis < spec.shape.rank(); ++axis) {
    const auto [low, high] = ranges[axis];
    if (dims[axis] == kUnknownDim && low >= 0 && (high < 0 || high >= low)) {
      spec.shape.Set(axis, {low, high < 0 ? INT64_MAX : high});
    }
  }
}

void ExpectUpdated(ge::graphStatus status, const char* name) {
  if (status != ge::GRAPH_SUCCESS) Fail(InvalidArgument("output '", name, "' is missing"));
}

}  // namespace

ge::graphStatus Inference::Run(ge::Operator& op, const char* type, Status (*body)(Inference&)) {
  Status status;
  try {
    Inference inference(op);
    status = body(inference);
  } catch (...) {
    status = StatusOfCurrentException();
  }
  if (status.ok()) return ge::GRAPH_SUCCESS;
  if (opwright_host_report != nullptr) {
    opwright_host_report(status.ToString().c_str());
  } else {
    std::fprintf(stderr, "%s: %s\n", type, status.ToString().c_str());
  }
  return ge::GRAPH_FAILED;
}

bool Inference::Ignores(const char* attribute) const {
  return std::find(ignored_.begin(), ignored_.end(), attribute) != ignored_.end();
}

bool Inference::Get(const char* name, std::string& value) const {
  ge::AscendString text;
  if (op_.GetAttr(name, text) != ge::GRAPH_SUCCESS) return false;
  value = ToString(text);
  return true;
}

bool Inference::Get(const char* name, std::vector<std::string>& value) const {
  std::vector<ge::AscendString> texts;
  if (op_.GetAttr(name, texts) != ge::GRAPH_SUCCESS) return false;
  value.clear();
  for (const ge::AscendString& text : texts) value.push_back(ToString(text));
  return true;
}

bool Inference::Get(const char* name, DType& value) const {
  ge::DataType type = ge::DT_UNDEFINED;
  if (op_.GetAttr(name, type) != ge::GRAPH_SUCCESS) return false;
  value = static_cast<DType>(type);
  return true;
}

bool Inference::Get(const char* name, std::vector<DType>& value) const {
  std::vector<ge::DataType> types;
  if (op_.GetAttr(name, types) != ge::GRAPH_SUCCESS) return false;
  value.clear();
  for (const ge::DataType type : types) value.push_back(static_cast<DType>(type));
  return true;
}

void Inference::Describe(const char* name, TensorSpec& input) const {
  ReadDesc(op_.GetInputDescByName(name), input);
}

void Inference::DescribeOptional(const char* name, TensorSpec& input) const {
  ge::TensorDesc desc;
  input.present = op_.TryGetInputDesc(name, desc) == ge::GRAPH_SUCCESS;
  if (input.present) ReadDesc(desc, input);
}

void Inference::Describe(const char* name, std::vector<TensorSpec>& inputs) const {
  inputs.resize(op_.GetDynamicInputNum(name));
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    ReadDesc(op_.GetDynamicInputDesc(name, i), inputs[i]);
  }
}

void Inference::ReadValues(const char* name, TensorSpec& input) {
  if (!input.present) return;
  value_inputs_.emplace_back(name);
  op_.SetAttr(kValueInputs, value_inputs_);
  ge::Tensor& constant = constants_.emplace_front();
  if (op_.GetInputConstData(name, constant) == ge::GRAPH_SUCCESS) input.data = constant.GetData();
}

ge::TensorDesc Inference::WriteDesc(const char* name, ge::TensorDesc desc, const TensorSpec& spec,
                                    bool depends_on_data) const {
  if (depends_on_data && spec.shape.rank() > kMaxDynamicRank) {
    Fail(InvalidArgument("output '", name, "' has rank ", spec.shape.rank(),
                         ", but a device reports at most ", kMaxDynamicRank,
                         " dimensions of an output whose size depends on the data"));
  }
  std::vector<int64_t> dims;
  if (!spec.shape.has_rank()) dims.push_back(kUnknownRank);
  bool known = true;
  for (int axis = 0; axis < spec.shape.rank(); ++axis) {
    dims.push_back(spec.shape[axis].known() ? spec.shape[axis].value() : kUnknownDim);
    known = known && spec.shape[axis].known();
  }
  Ranges ranges;
  for (int axis = 0; (all_ranges_ || !known) && axis < spec.shape.rank(); ++axis) {
    const Size dim = spec.shape[axis];
    ranges.emplace_back(dim.min(), dim.bounded() ? dim.max() : kNoBound);
  }
  const ge::Shape shape(dims);
  desc.SetShape(shape);
  desc.SetOriginShape(shape);
  desc.SetShapeRange(ranges);
  desc.SetDataType(spec.dtype == DType::kUnknown ? ge::DT_UNDEFINED
                                                 : static_cast<ge::DataType>(spec.dtype));
  return desc;
}

void Inference::Publish(const char* name, const TensorSpec& output, bool depends_on_data) {
  const ge::TensorDesc desc =
      WriteDesc(name, op_.GetOutputDescByName(name), output, depends_on_data);
  ExpectUpdated(op_.UpdateOutputDesc(name, desc), name);
}

void Inference::Publish(const char* name, const std::vector<TensorSpec>& outputs,
                        bool depends_on_data) {
  for (uint32_t i = 0; i < outputs.size(); ++i) {
    const ge::TensorDesc desc =
        WriteDesc(name, op_.GetDynamicOutputDesc(name, i), outputs[i], depends_on_data);
    ExpectUpdated(op_.UpdateDynamicOutputDesc(name, i, desc), name);
  }
}

}  // namespace opwright
