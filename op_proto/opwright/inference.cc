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
// A device has room for this many dimensions of each tensor of a dynamic node.
constexpr int kMaxDynamicRank = 8;
// GE gives InferShape the values of a computed input only if this attribute names the input.
constexpr char kValueInputs[] = "_op_infer_depends";
// The AI-CPU engine sets this when it takes a node. Any later InferShape is for a run's new shapes.
constexpr char kEngineMark[] = "opKernelLib";
// The engine sets this on a dynamic node.
constexpr char kDynamicMark[] = "_aicpu_unknown_shape";

std::string ElementName(const char* list, size_t index) { return list + std::to_string(index); }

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
    // The simulator's own graphs are safe. What they export is refused at the export.
    if (status.ok() && host == nullptr) inference.RefuseIfUnsafeAsDynamic();
  } catch (...) {
    status = StatusOfCurrentException();
  }
  if (status.ok()) return ge::GRAPH_SUCCESS;
  if (!ReportToHost(status)) std::fprintf(stderr, "%s: %s\n", type, status.ToString().c_str());
  return ge::GRAPH_FAILED;
}

Inference::Inference(ge::Operator& op) : op_(op) {
  ge::AscendString engine;
  std::vector<int64_t> stamp;
  is_final_ = op_.GetAttr(kEngineMark, engine) == ge::GRAPH_SUCCESS &&
              op_.GetAttr(Stamp::kAttribute, stamp) == ge::GRAPH_SUCCESS;
}

void Inference::NoteShape(const std::string& name, const Shape& shape) {
  is_dynamic_ |= !shape.has_rank();
  for (int axis = 0; axis < shape.rank(); ++axis) is_dynamic_ |= !shape[axis].known();
  if (shape.rank() > kMaxDynamicRank) too_deep_ = name;
}

void Inference::RefuseIfUnsafeAsDynamic() const {
  bool is_marked = false;
  op_.GetAttr(kDynamicMark, is_marked);
  if (!is_dynamic_ && !is_marked) return;
  if (!too_deep_.empty()) {
    Fail(InvalidArgument("'", too_deep_, "' has a rank above ", kMaxDynamicRank,
                         ", which a node with dynamic shapes cannot have"));
  }
  if (has_gap_) {
    Fail(InvalidArgument("optional input '", unconnected_, "' is left out before one that is ",
                         "connected, so with dynamic shapes GE would mix up the inputs"));
  }
}

void Inference::WriteStamp(Stamp stamp) {
  ge::AscendString name;
  stamp.named = op_.GetName(name) == ge::GRAPH_SUCCESS && name.GetString() != nullptr &&
                *name.GetString() != '\0';
  if (stamp.named) stamp.state.Add(std::string(name.GetString()));
  stamp.inputs = connected_;
  stamp.present = present_;
  op_.SetAttr(Stamp::kAttribute, stamp.ToWords());
}

bool Inference::Ignores(const char* attribute) const {
  return std::find(ignored_.begin(), ignored_.end(), attribute) != ignored_.end();
}

// GE prefers AscendString, but that ends at a NUL, and the stamp must cover the whole text.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
bool Inference::Get(const char* name, std::string& value) const {
  return op_.GetAttr(std::string(name), value) == ge::GRAPH_SUCCESS;
}

bool Inference::Get(const char* name, std::vector<std::string>& value) const {
  return Ignores(name) || op_.GetAttr(std::string(name), value) == ge::GRAPH_SUCCESS;
}
#pragma GCC diagnostic pop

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

void Inference::Read(const std::string& name, const ge::TensorDesc& desc, TensorSpec& input) {
  ReadDesc(desc, input);
  NoteShape(name, input.shape);
  has_gap_ |= unconnected_ != nullptr;
  ++connected_;
}

void Inference::Describe(const char* name, TensorSpec& input) {
  Read(name, op_.GetInputDescByName(name), input);
}

void Inference::DescribeOptional(const char* name, const char* absent_mark, TensorSpec& input) {
  // Not TryGetInputDesc, which takes a scalar for absent.
  const ge::TensorDesc desc = op_.GetInputDescByName(name);
  const bool is_connected =
      desc.GetDataType() != ge::DT_UNDEFINED || desc.GetFormat() != ge::FORMAT_RESERVED;
  bool only_fills = false;
  op_.GetAttr(absent_mark, only_fills);
  input.present = is_connected && !only_fills;
  if (input.present) Read(name, desc, input);
  if (!is_connected && unconnected_ == nullptr) unconnected_ = name;
  present_.push_back(input.present ? 1 : 0);
}

void Inference::Describe(const char* name, std::vector<TensorSpec>& inputs) {
  inputs.resize(op_.GetDynamicInputNum(name));
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    Read(ElementName(name, i), op_.GetDynamicInputDesc(name, i), inputs[i]);
  }
}

void Inference::ReadConstant(const char* name, TensorSpec& input) {
  if (!input.present) return;
  ge::Tensor& constant = constants_.emplace_front();
  if (op_.GetInputConstData(name, constant) != ge::GRAPH_SUCCESS) return;
  const Size bytes = Product(input.shape) * DTypeBytes(input.dtype);
  if (bytes.known() && static_cast<uint64_t>(bytes.value()) <= constant.GetSize()) {
    input.data = constant.GetData();
  }
}

void Inference::ReadConstant(const char* name, std::vector<TensorSpec>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) ReadConstant(ElementName(name, i).c_str(), inputs[i]);
}

void Inference::DependOn(const char* name, TensorSpec& input) {
  if (input.present && !is_final_) {
    value_inputs_.emplace_back(name);
    op_.SetAttr(kValueInputs, value_inputs_);
  }
  ReadConstant(name, input);
}

void Inference::DependOn(const char* name, std::vector<TensorSpec>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) DependOn(ElementName(name, i).c_str(), inputs[i]);
}

ge::TensorDesc Inference::WriteDesc(const char* name, ge::TensorDesc desc, const TensorSpec& spec,
                                    bool depends_on_data) {
  NoteShape(name, spec.shape);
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

void Inference::Publish(const char* name, const ComputedList& outputs, bool depends_on_data) {
  const bool created =
      outputs.has_length && host != nullptr && host->create_outputs(name, outputs.size());
  const auto count = static_cast<size_t>(op_.GetDynamicOutputNum(name));
  if (!outputs.has_length) {
    return Publish(name, std::vector<TensorSpec>(count, outputs[0]), depends_on_data);
  }
  if (!created && count != outputs.size()) {
    Fail(InvalidArgument("output '", name, "' should have ", outputs.size(),
                         " tensors, but the node has ", count));
  }
  Publish(name, static_cast<const std::vector<TensorSpec>&>(outputs), depends_on_data);
}

}  // namespace opwright
