#include "runtime/shape_inference.h"

#include "ge/operator_state.h"
#include "runtime/launch_record.h"

namespace opwright::sim {
namespace {

void Connect(const Plan& plan, const std::vector<Port>& ports,
             std::vector<OperatorPort>& declared) {
  if (ports.size() != declared.size()) {
    throw Error(kInternal, plan.op + ": the compiled prototype differs from the Python signature");
  }
  for (size_t i = 0; i < ports.size(); ++i) declared[i].tensors.resize(ports[i].count);
}

template <class Visit>
void ForEachTensor(std::vector<OperatorPort>& ports, Visit visit) {
  size_t index = 0;
  for (OperatorPort& port : ports) {
    for (OperatorTensor& tensor : port.tensors) visit(index++, tensor);
  }
}

ge::TensorDesc ToDesc(const Spec& spec) {
  ge::TensorDesc desc(ge::Shape(spec.dims), ge::FORMAT_ND, static_cast<ge::DataType>(spec.dtype));
  if (spec.max_dims.size() != spec.dims.size()) return desc;
  ge::TensorDesc::Ranges ranges;
  for (size_t axis = 0; axis < spec.dims.size(); ++axis) {
    ranges.emplace_back(std::max<int64_t>(spec.dims[axis], 0), spec.max_dims[axis]);
  }
  desc.SetShapeRange(ranges);
  return desc;
}

Spec ToSpec(const ge::TensorDesc& desc) {
  Spec spec{static_cast<aicpu::DataType>(desc.GetDataType()), desc.GetShape().GetDims(), {}};
  ge::TensorDesc::Ranges ranges;
  desc.GetShapeRange(ranges);
  if (ranges.size() != spec.dims.size()) return spec;
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    spec.max_dims.push_back(spec.dims[axis] < 0 ? ranges[axis].second : spec.dims[axis]);
  }
  return spec;
}

}  // namespace

ShapeInference::ShapeInference(const Plan& plan) : plan_(plan) {
  if (plan.registration->create_operator == nullptr || plan.stated_outputs) return;
  op_ = plan.registration->create_operator();
  Connect(plan, plan.inputs, op_->state().inputs);
  Connect(plan, plan.outputs, op_->state().outputs);
}

std::vector<Spec> ShapeInference::Run(const std::vector<Spec>& inputs) {
  if (plan_.stated_outputs) return *plan_.stated_outputs;
  const Registration& registration = *plan_.registration;
  if (!op_ || !registration.infer_shape) {
    throw Error(kUnimplemented, plan_.op + " has no shape rule: state its outputs with outputs=");
  }
  OperatorState& state = op_->state();
  state.attributes = plan_.attributes;
  ForEachTensor(state.inputs, [&](size_t i, OperatorTensor& tensor) {
    tensor = {ToDesc(inputs.at(i)), inputs[i].data, inputs[i].bytes};
  });
  ForEachTensor(state.outputs, [](size_t /*i*/, OperatorTensor& tensor) { tensor = {}; });

  LaunchRecord record;
  const RecordScope scope(&record);
  if (registration.verify && registration.verify(*op_) != ge::GRAPH_SUCCESS) {
    throw record.ToError(plan_.op, kInvalidArgument, "its verifier refused the arguments");
  }
  if (registration.infer_shape(*op_) != ge::GRAPH_SUCCESS) {
    throw record.ToError(plan_.op, kInvalidArgument, "its InferShape refused the arguments");
  }

  values_read_.clear();
  ForEachTensor(state.inputs, [&](size_t i, const OperatorTensor& tensor) {
    if (tensor.values_read) values_read_.push_back(i);
  });
  std::vector<Spec> outputs;
  outputs.reserve(state.outputs.size());
  ForEachTensor(state.outputs, [&](size_t /*i*/, const OperatorTensor& tensor) {
    outputs.push_back(ToSpec(tensor.desc));
  });
  return outputs;
}

}  // namespace opwright::sim
