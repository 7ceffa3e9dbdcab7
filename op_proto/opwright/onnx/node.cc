#include "opwright/onnx/node.h"

#include <cstdio>
#include <cstring>
#include <limits>
#include <locale>
#include <sstream>
#include <stdexcept>

#include "opwright/onnx/onnx_numbers.h"

namespace opwright {
namespace {

// ONNX's AttributeProto.AttributeType.
enum AttributeType { kFloat = 1, kInt = 2, kString = 3, kFloats = 6, kInts = 7, kStrings = 8 };

template <class T>
T Number(const std::string& text) {
  std::istringstream stream(text);
  // The process may have a locale with decimal commas.
  stream.imbue(std::locale::classic());
  T number{};
  if (!(stream >> number) || !stream.eof()) throw std::invalid_argument("cannot read " + text);
  return number;
}

// Undoes protobuf's CEscape, which GE applies to a single string but not to those of a list.
std::string Unescaped(const std::string& text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\') {
      bytes += text[at];
    } else if (const char next = text.at(++at); next >= '0' && next <= '3') {
      bytes += static_cast<char>(std::stoi(text.substr(at, 3), nullptr, 8));
      at += 2;
    } else {
      bytes += next == 'n' ? '\n' : next == 'r' ? '\r' : next == 't' ? '\t' : next;
    }
  }
  return bytes;
}

std::vector<std::string> Texts(const Json& array) {
  std::vector<std::string> texts;
  texts.reserve(array.items.size());
  for (const Json& item : array.items) texts.push_back(item.text);
  return texts;
}

std::string OrZero(const Json& number) { return number.text.empty() ? "0" : number.text; }

}  // namespace

std::vector<ge::AscendString> OnnxTypes(const char* exported, const char* packaged) {
  std::vector<ge::AscendString> types = {exported};
  for (int opset = OPWRIGHT_FIRST_ONNX_OPSET; opset <= OPWRIGHT_LAST_ONNX_OPSET; ++opset) {
    types.emplace_back(("ai.onnx::" + std::to_string(opset) + "::" + packaged).c_str());
  }
  return types;
}

OnnxNode::OnnxNode(const ge::Operator& from, ge::Operator& to) : from_(from), to_(to) {
  ge::AscendString text;
  if (from.GetAttr("attribute", text) != ge::GRAPH_SUCCESS || text.GetString() == nullptr) return;
  try {
    document_ = Json::Parse(text.GetString());
  } catch (const std::exception& error) {
    Refuse("attribute", error.what());
  }
}

OnnxNode::Values OnnxNode::ValuesOf(const Json& attribute) {
  switch (Number<int>(OrZero(attribute["type"]))) {
    case kFloat:
      throw std::invalid_argument("the parser has rounded it; use `opwright onnx` on the model");
    case kInt: return {OrZero(attribute["i"])};
    case kString: return {Unescaped(attribute["s"].text)};
    case kFloats: return Texts(attribute["floats"]);
    case kInts: return Texts(attribute["ints"]);
    case kStrings: return Texts(attribute["strings"]);
    default: throw std::invalid_argument("it is no number, string or list of those");
  }
}

void OnnxNode::Decode(const Values& values, std::string& value) {
  if (values.size() != 1) throw std::invalid_argument("it must have one value");
  value = values[0];
}

void OnnxNode::Decode(const Values& values, int64_t& value) {
  std::string text;
  Decode(values, text);
  value = Number<int64_t>(text);
}

void OnnxNode::Decode(const Values& values, float& value) {
  using Limits = std::numeric_limits<float>;
  std::string text;
  Decode(values, text);
  if (text == "nan") {
    value = Limits::quiet_NaN();
  } else if (text == "inf" || text == "-inf") {
    value = text == "inf" ? Limits::infinity() : -Limits::infinity();
  } else {
    value = static_cast<float>(Number<double>(text));
  }
}

void OnnxNode::Decode(const Values& values, bool& value) {
  int64_t number = 0;
  Decode(values, number);
  value = number != 0;
}

void OnnxNode::Decode(const Values& values, ge::DataType& value) {
  int64_t number = 0;
  Decode(values, number);
  switch (number) {
#define OPWRIGHT_CASE(onnx, ge_number) \
  case onnx: value = static_cast<ge::DataType>(ge_number); return;
    OPWRIGHT_ONNX_DTYPES(OPWRIGHT_CASE)
#undef OPWRIGHT_CASE
    default: throw std::invalid_argument("no kernel computes on ONNX's dtype " + values[0]);
  }
}

void OnnxNode::Decode(const Values& values, std::vector<std::vector<int64_t>>& rows) {
  for (const std::string& row : values) Decode(Texts(Json::Parse(row)), rows.emplace_back());
}

void OnnxNode::AddList(domi::DynamicType side, const char* port, const char* length) {
  int64_t count = 0;
  if (to_.GetAttr(length, count) != ge::GRAPH_SUCCESS) Refuse(length, "it is missing");
  lists_.emplace_back(side, port, std::strlen(port), length, std::strlen(length));
}

void OnnxNode::Refuse(const char* attribute, const char* cause) {
  ge::AscendString name;
  from_.GetName(name);
  const char* shown = name.GetString() == nullptr ? "" : name.GetString();
  std::fprintf(stderr, "node '%s': attribute '%s': %s\n", shown, attribute, cause);
  is_refused_ = true;
}

domi::Status OnnxNode::Finish() {
  if (is_refused_) return domi::FAILED;
  // Of GE's public functions, only this one can put a list between two other outputs.
  return lists_.empty() ? domi::SUCCESS : domi::AutoMappingByOpFnDynamic(to_, to_, lists_);
}

}  // namespace opwright
