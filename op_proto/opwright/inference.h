// The bridge from GE's operator to a generated check-and-shape function.
#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <vector>

#include "graph/operator_reg.h"
#include "opwright/base/status.h"
#include "opwright/shape/attributes.h"
#include "opwright/shape/shape.h"
#include "opwright/shape/stamp.h"

namespace opwright {

// One call of InferShape. Names are those of the prototype.
class Inference {
 public:
  // Runs `body`, reports a failure, and returns GE's status. No exception leaves it.
  static ge::graphStatus Run(ge::Operator& op, const char* type, Status (*body)(Inference&));

  // For a list attribute that no check reads. It may be long, and only the stamp needs it.
  void OnlyStamp(const char* attribute) {
    if (is_final_) ignored_.emplace_back(attribute);
  }

  // Call it after the inputs are described.
  template <class Attrs>
  void StampNode(const char* op, const Attrs& attrs) {
    if (!is_final_) WriteStamp(StampOf(op, attrs));
  }

  // For an op whose stamp would only spare a launch the reading of its attributes.
  template <class Attrs>
  void StampNodeIfLong(const char* op, const Attrs& attrs) {
    // Fewer bytes are read sooner than they are looked up.
    constexpr int64_t kLongAttrs = 1024;
    if (BytesOfAttrs(attrs) > kLongAttrs) StampNode(op, attrs);
  }

  // For an op with a data-dependent output. At run time GE allocates every output of such an op
  // from its range alone, so even a fixed shape needs one, or it is taken for a scalar.
  void PublishAllRanges() { all_ranges_ = true; }

  // As a source for ReadAttrs.
  template <class T>
  bool Get(const char* name, T& value) const {
    return Ignores(name) || op_.GetAttr(name, value) == ge::GRAPH_SUCCESS;
  }
  bool Get(const char* name, std::string& value) const;
  bool Get(const char* name, std::vector<std::string>& value) const;
  bool Get(const char* name, DType& value) const;
  bool Get(const char* name, std::vector<DType>& value) const;

  void Describe(const char* name, TensorSpec& input);
  void DescribeOptional(const char* name, const char* absent_mark, TensorSpec& input);
  void Describe(const char* name, std::vector<TensorSpec>& inputs);
  // Adds the values of an input, if they are constants.
  void ReadConstant(const char* name, TensorSpec& input);
  void ReadConstant(const char* name, std::vector<TensorSpec>& inputs);
  // The same, and asks GE to fetch other values before it allocates the outputs.
  void DependOn(const char* name, TensorSpec& input);
  void DependOn(const char* name, std::vector<TensorSpec>& inputs);

  void Publish(const char* name, const TensorSpec& output, bool depends_on_data = false);
  void Publish(const char* name, const std::vector<TensorSpec>& outputs,
               bool depends_on_data = false);
  void Publish(const char* name, const ComputedList& outputs, bool depends_on_data = false);

 private:
  explicit Inference(ge::Operator& op);

  void Read(const std::string& name, const ge::TensorDesc& desc, TensorSpec& input);
  void NoteShape(const std::string& name, const Shape& shape);
  void RefuseIfUnsafeAsDynamic() const;
  void WriteStamp(Stamp stamp);
  bool Ignores(const char* attribute) const;
  ge::TensorDesc WriteDesc(const char* name, ge::TensorDesc desc, const TensorSpec& spec,
                           bool depends_on_data);

  ge::Operator& op_;
  std::vector<std::string> ignored_;
  std::forward_list<ge::Tensor> constants_;
  std::vector<ge::AscendString> value_inputs_;
  int64_t connected_ = 0;
  std::vector<int64_t> present_;
  // The first optional input that is not connected, and whether a later input is.
  const char* unconnected_ = nullptr;
  bool has_gap_ = false;
  // A tensor of a rank that a dynamic node cannot have.
  std::string too_deep_;
  bool is_dynamic_ = false;
  // The node is stamped and the engine has taken it, so its attributes can change no more.
  bool is_final_ = false;
  bool all_ranges_ = false;
};

}  // namespace opwright
