#include "aicpu/simulator_access.h"
#include "cpu_kernel_utils.h"
#include "cpu_nodedef_builder.h"

namespace aicpu {
namespace {

void Fill(Tensor& tensor, const NodeDefBuilder::InputOutputNode& port) {
  SimulatorAccess::Rename(tensor, port.node);
  tensor.SetDataType(port.dType);
  tensor.GetTensorShape()->SetDimSizes(port.dims);
  tensor.GetTensorShape()->SetFormat(port.format);
  tensor.SetData(port.data);
  tensor.SetDataSize(port.data == nullptr ? 0 : tensor.CalcDataSizeByShape());
}

}  // namespace

std::shared_ptr<NodeDef> NodeDefBuilder::CreateNodeDef() { return CpuKernelUtils::CreateNodeDef(); }

NodeDefBuilder::NodeDefBuilder(NodeDef* node, const std::string& /*name*/, const std::string& op)
    : node_(node) {
  node_->SetOpType(op);
}

NodeDefBuilder& NodeDefBuilder::Input(const InputOutputNode& input) {
  Fill(*node_->AddInputs(), input);
  return *this;
}

NodeDefBuilder& NodeDefBuilder::Output(const InputOutputNode& output) {
  Fill(*node_->AddOutputs(), output);
  return *this;
}

AttrValue& NodeDefBuilder::Add(const std::string& name) {
  refused_ = CpuKernelUtils::CreateAttrValue();
  return node_->AddAttrs(name, refused_.get()) ? *node_->Attrs().at(name) : *refused_;
}

#define OPWRIGHT_DEFINE_ATTR(Parameter, Setter)                                    \
  NodeDefBuilder& NodeDefBuilder::Attr(const std::string& name, Parameter value) { \
    Add(name).Setter(value);                                                       \
    return *this;                                                                  \
  }

OPWRIGHT_DEFINE_ATTR(int32_t, SetInt)
OPWRIGHT_DEFINE_ATTR(int64_t, SetInt)
OPWRIGHT_DEFINE_ATTR(float, SetFloat)
OPWRIGHT_DEFINE_ATTR(double, SetFloat)
OPWRIGHT_DEFINE_ATTR(bool, SetBool)
OPWRIGHT_DEFINE_ATTR(DataType, SetDataType)
OPWRIGHT_DEFINE_ATTR(const std::string&, SetString)
OPWRIGHT_DEFINE_ATTR(const std::vector<bool>&, SetListBool)
OPWRIGHT_DEFINE_ATTR(const std::vector<int64_t>&, SetListInt)
OPWRIGHT_DEFINE_ATTR(const std::vector<float>&, SetListFloat)
OPWRIGHT_DEFINE_ATTR(const std::vector<DataType>&, SetListDataType)
OPWRIGHT_DEFINE_ATTR(const std::vector<std::string>&, SetListString)
OPWRIGHT_DEFINE_ATTR(const std::vector<std::vector<int64_t>>&, SetListListInt)
OPWRIGHT_DEFINE_ATTR(Tensor*, SetTensor)
OPWRIGHT_DEFINE_ATTR(const std::vector<Tensor*>&, SetListTensor)

NodeDefBuilder& NodeDefBuilder::Attr(const std::string& name, const std::vector<int64_t>& dims,
                                     const std::string& kind) {
  if (kind == "shape") Add(name).SetTensorShape(SimulatorAccess::NewShape(dims).get());
  return *this;
}

NodeDefBuilder& NodeDefBuilder::Attr(const std::string& name,
                                     const std::vector<std::vector<int64_t>>& shapes,
                                     const std::string& kind) {
  if (kind != "shape_list") return *this;
  AttrValue& attr = Add(name);
  for (const auto& dims : shapes) attr.AddListTensorShape()->SetDimSizes(dims);
  return *this;
}

}  // namespace aicpu
