// What an ONNX mapping does with a node. docs/pytorch-and-onnx.md has the form of each attribute.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "graph/operator_reg.h"
#include "opwright/onnx/json.h"
#include "register/register.h"

namespace opwright {

// The node types that GE's parser gives to an op: that of an export, and those in a file for `atc`.
std::vector<ge::AscendString> OnnxTypes(const char* exported, const char* packaged);

// The parser does not pass attributes by name. `from` has them all as one JSON text, in which a
// value that is zero or empty has no key. No exception leaves this class.
class OnnxNode {
 public:
  OnnxNode(const ge::Operator& from, ge::Operator& to);

  // Does nothing if the node lacks the attribute, so that the prototype's default holds.
  template <class T>
  void Copy(const char* name, const char* ge_name = nullptr) {
    try {
      for (const Json& attribute : document_["attribute"].items) {
        if (attribute["name"].text != name) continue;
        T value{};
        Decode(ValuesOf(attribute), value);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        to_.SetAttr(std::string(ge_name == nullptr ? name : ge_name), value);
#pragma GCC diagnostic pop
      }
    } catch (const std::exception& error) {
      Refuse(name, error.what());
    }
  }

  // A list has no tensors until it is given them. `length` is an attribute that was copied.
  void AddInputList(const char* port, const char* length) { AddList(domi::kInput, port, length); }
  void AddOutputList(const char* port, const char* length) { AddList(domi::kOutput, port, length); }

  domi::Status Finish();

 private:
  // One for a scalar attribute.
  using Values = std::vector<std::string>;

  static Values ValuesOf(const Json& attribute);
  static void Decode(const Values& values, std::string& value);
  static void Decode(const Values& values, int64_t& value);
  static void Decode(const Values& values, float& value);
  static void Decode(const Values& values, bool& value);
  static void Decode(const Values& values, ge::DataType& value);
  static void Decode(const Values& values, std::vector<std::vector<int64_t>>& rows);

  template <class T>
  static void Decode(const Values& values, std::vector<T>& list) {
    list.reserve(values.size());
    for (const std::string& text : values) {
      T item{};
      Decode({text}, item);
      list.push_back(item);
    }
  }

  void AddList(domi::DynamicType side, const char* port, const char* length);
  void Refuse(const char* attribute, const char* cause);

  const ge::Operator& from_;
  ge::Operator& to_;
  Json document_;
  std::vector<domi::DynamicInputOutputInfo> lists_;
  bool is_refused_ = false;
};

}  // namespace opwright
