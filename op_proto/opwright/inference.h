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

namespace opwright {

// One call of InferShape. Names are those of the prototype.
class Inference {
 public:
  // Runs `body`, reports a failure, and returns GE's status. No exception leaves it.
  static ge::graphStatus Run(ge::Operator& op, const char* type, Status (*body)(Inference&));

  // Spares the copy of a list attribute that no check reads.
  void Ignore(const char* attribute) { ignored_.emplace_back(attribute); }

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

  void Describe(const char* name, TensorSpec& input) const;
  void DescribeOptional(const char* name, TensorSpec& input) const;
  void Describe(const char* name, std::vector<TensorSpec>& inputs) const;
  // Adds the values of an input, if GE has them, and asks it to supply them at run time.
  void ReadValues(const char* name, TensorSpec& input);

  void Publish(const char* name, const TensorSpec& output, bool depends_on_data = false);
  void Publish(const char* name, const std::vector<TensorSpec>& outputs,
               bool depends_on_data = false);

 private:
  explicit Inference(ge::Operator& op) : op_(op) {}

  bool Ignores(const char* attribute) const;
  ge::TensorDesc WriteDesc(const char* name, ge::TensorDesc desc, const TensorSpec& spec,
                           bool depends_on_data) const;

  ge::Operator& op_;
  std::vector<std::string> ignored_;
  std::forward_list<ge::Tensor> constants_;
  std::vector<ge::AscendString> value_inputs_;
  bool all_ranges_ = false;
};

}  // namespace opwright
