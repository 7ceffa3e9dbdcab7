// As much of GE's operator as prototypes and their InferShape use.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "graph/tensor.h"

namespace opwright {
namespace sim {
struct OperatorState;
enum class PortKind { kRequired, kOptional, kDynamic };
}  // namespace sim
}  // namespace opwright

// GE's headers bring these into scope, and existing prototypes depend on it.
using std::map;     // NOLINT(google-global-names-in-headers)
using std::pair;    // NOLINT(google-global-names-in-headers)
using std::string;  // NOLINT(google-global-names-in-headers)
using std::vector;  // NOLINT(google-global-names-in-headers)

namespace ge {

// A handle: copies refer to the same node.
class OPWRIGHT_SIMULATOR_API Operator {
 public:
  using OpInt = int64_t;
  using OpFloat = float;
  using OpBool = bool;
  using OpString = std::string;
  using OpAscendString = AscendString;
  using OpType = DataType;
  using OpTensor = Tensor;
  using OpBytes = std::vector<uint8_t>;
  using OpNamedAttrs = NamedAttrs;
  using OpListInt = std::vector<OpInt>;
  using OpListFloat = std::vector<OpFloat>;
  using OpListBool = std::vector<OpBool>;
  using OpListString = std::vector<OpString>;
  using OpListAscendString = std::vector<OpAscendString>;
  using OpListType = std::vector<OpType>;
  using OpListTensor = std::vector<OpTensor>;
  using OpListListInt = std::vector<OpListInt>;
  using OpListNamedAttrs = std::vector<OpNamedAttrs>;

  Operator(const std::string& name, const std::string& type);

  std::string GetName() const;
  graphStatus GetName(AscendString& name) const;
  std::string GetOpType() const;
  graphStatus GetOpType(AscendString& type) const;
  size_t GetInputsSize() const;
  size_t GetOutputsSize() const;

  // A port that does not exist gives a default descriptor.
  TensorDesc GetInputDesc(const std::string& name) const;
  TensorDesc GetInputDesc(uint32_t index) const;
  TensorDesc GetInputDescByName(const char* name) const { return GetInputDesc(std::string(name)); }
  TensorDesc GetDynamicInputDesc(const std::string& name, uint32_t index) const;
  int GetDynamicInputNum(const std::string& name) const;
  graphStatus TryGetInputDesc(const std::string& name, TensorDesc& desc) const;
  graphStatus UpdateInputDesc(const std::string& name, const TensorDesc& desc);
  graphStatus GetInputConstData(const std::string& name, Tensor& data) const;

  TensorDesc GetOutputDesc(const std::string& name) const;
  TensorDesc GetOutputDesc(uint32_t index) const;
  TensorDesc GetOutputDescByName(const char* name) const {
    return GetOutputDesc(std::string(name));
  }
  TensorDesc GetDynamicOutputDesc(const std::string& name, uint32_t index) const;
  int GetDynamicOutputNum(const std::string& name) const;
  graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& desc);
  graphStatus UpdateDynamicOutputDesc(const std::string& name, uint32_t index,
                                      const TensorDesc& desc);

#define OPWRIGHT_DECLARE_ATTR(Type)                                             \
  graphStatus GetAttr(const std::string& name, Type& value) const;              \
  graphStatus GetAttr(const std::string& name, std::vector<Type>& value) const; \
  Operator& SetAttr(const std::string& name, const Type& value);                \
  Operator& SetAttr(const std::string& name, const std::vector<Type>& value);

  OPWRIGHT_DECLARE_ATTR(int64_t)
  OPWRIGHT_DECLARE_ATTR(int32_t)
  OPWRIGHT_DECLARE_ATTR(uint32_t)
  OPWRIGHT_DECLARE_ATTR(float)
  OPWRIGHT_DECLARE_ATTR(bool)
  OPWRIGHT_DECLARE_ATTR(std::string)
  OPWRIGHT_DECLARE_ATTR(AscendString)
  OPWRIGHT_DECLARE_ATTR(DataType)
#undef OPWRIGHT_DECLARE_ATTR
  graphStatus GetAttr(const std::string& name, OpListListInt& value) const;
  graphStatus GetAttr(const std::string& name, Tensor& value) const;
  Operator& SetAttr(const std::string& name, const OpListListInt& value);
  Operator& SetAttr(const std::string& name, const char* value) {
    return SetAttr(name, std::string(value));
  }

  opwright::sim::OperatorState& state() const { return *state_; }

 protected:
  // What each clause of REG_OP evaluates to. The clause after it starts with a dot.
  struct Clause {
    Clause End() const { return *this; }
  };

  // Declaring a port again has no effect, so a typed view of an existing node is harmless.
  Clause DeclareInput(const char* name, opwright::sim::PortKind kind);
  Clause DeclareOutput(const char* name, opwright::sim::PortKind kind);

 private:
  std::shared_ptr<opwright::sim::OperatorState> state_;
};

}  // namespace ge
