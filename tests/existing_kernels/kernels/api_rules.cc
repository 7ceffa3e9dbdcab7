// Where the vendor's API does not do what one would guess, neither may the simulator.
#include <cstdio>

#include "cpu_kernel_utils.h"
#include "cpu_nodedef_builder.h"
#include "graph/operator_reg.h"

#define EXPECT(...) \
  if (!(__VA_ARGS__)) std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__)

using Integers = std::vector<int64_t>;

namespace ge {
REG_OP(Probe)
    .INPUT(x, TensorType({DT_FLOAT}))
    .OPTIONAL_INPUT(bias, TensorType({DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT}))
    .OP_END_FACTORY_REG(Probe)
}  // namespace ge

void ListSettersAppend() {
  const auto attr = aicpu::CpuKernelUtils::CreateAttrValue();
  attr->SetListInt({1});
  attr->SetListInt({2});
  EXPECT(attr->GetListInt() == Integers{1, 2});
  const auto shapes = aicpu::CpuKernelUtils::CreateAttrValue();
  const auto shape = aicpu::CpuKernelUtils::CreateTensorShape();
  shapes->SetListTensorShape({shape.get()});
  shapes->SetListTensorShape({shape.get()});
  EXPECT(shapes->ListTensorShapeSize() == 2);
  EXPECT(shape->GetFormat() == aicpu::FORMAT_NCHW);
  const auto nested = aicpu::CpuKernelUtils::CreateAttrValue();
  nested->SetListListInt({{1}});
  nested->SetListListInt({{2}});
  EXPECT(nested->GetListListInt().size() == 1);
}

void TheFirstOfTwoAttributesStays() {
  const auto node = aicpu::NodeDefBuilder::CreateNodeDef();
  aicpu::NodeDefBuilder(node.get(), "node", "Probe").Attr("n", 1).Attr("n", 2);
  EXPECT(!node->AddAttrs("n", aicpu::CpuKernelUtils::CreateAttrValue().get()));
  EXPECT(node->Attrs().at("n")->GetInt() == 1);
}

void Descriptors() {
  ge::op::Probe op;
  ge::TensorDesc desc;
  EXPECT(op.TryGetInputDesc("x", desc) != ge::GRAPH_SUCCESS);
  EXPECT(op.GetInputDescByName("bias").GetDataType() == ge::DT_UNDEFINED);
  EXPECT(op.GetInputDesc(1).GetFormat() == ge::FORMAT_RESERVED);
  EXPECT(op.GetDynamicInputNum("x") == 0);

  ge::Shape shape({2, 3});
  desc.SetShape(shape);
  shape.SetDim(0, -1);
  EXPECT(desc.GetShape().GetDim(0) == -1);
  EXPECT(desc.GetOriginShape().GetDimNum() == 0);
  desc.SetShapeRange({{0, 9}, {3, 3}});
  op.UpdateInputDesc("x", desc);
  shape.SetDim(1, 7);
  op.GetInputDescByName("x").GetShape().SetDim(1, 8);
  EXPECT(op.GetInputDescByName("x").GetOriginShape().GetDims() == Integers{-1, 3});

  ge::TensorDesc::Ranges ranges;
  EXPECT(ELMTWISE_INFER_SHAPEANDTYPE("x", "y")(op) == ge::GRAPH_SUCCESS);
  op.GetOutputDescByName("y").GetShapeRange(ranges);
  EXPECT(ranges.empty() && op.GetOutputDescByName("y").GetShape().GetDims() == Integers{-1, 3});
  EXPECT(ge::Shape({4, -2}).GetDims() == ge::UNKNOWN_RANK);
  EXPECT(ge::Shape({INT64_MAX, 2}).GetShapeSize() == 0);
}

void Attributes() {
  ge::op::Probe op;
  op.SetAttr("n", int64_t{1} << 32).SetAttr("scale", 0.5F).SetAttr("scale", int64_t{1});
  int32_t narrow = 0;
  float scale = 0;
  std::vector<int32_t> list{1};
  ge::AscendString text;
  EXPECT(op.GetAttr("n", narrow) != ge::GRAPH_SUCCESS);
  EXPECT(op.GetAttr("scale", scale) == ge::GRAPH_SUCCESS && scale == 0.5F);
  EXPECT(op.GetAttr("absent", list) != ge::GRAPH_SUCCESS && list.empty());
  EXPECT(op.GetAttr("absent", text) != ge::GRAPH_SUCCESS && text.GetString() == nullptr);
}

int main() {
  ListSettersAppend();
  TheFirstOfTwoAttributesStays();
  Descriptors();
  Attributes();
  std::puts("done");
}
