#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "opwright_simulator/enumerators.h"

namespace ge {

enum DataType { OPWRIGHT_GE_DATA_TYPES DT_MAX };
enum Format { OPWRIGHT_SHARED_FORMATS };

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
OPWRIGHT_SIMULATOR_API extern const std::vector<int64_t> UNKNOWN_SHAPE;
OPWRIGHT_SIMULATOR_API extern const std::vector<int64_t> UNKNOWN_RANK;

inline int GetSizeByDataType(DataType type) { return opwright::sim::ElementSize(type); }

class AscendString {
 public:
  AscendString() = default;
  AscendString(const char* text) : text_(text == nullptr ? "" : text), is_set_(text != nullptr) {}
  // Null until it is given a text.
  const char* GetString() const { return is_set_ ? text_.c_str() : nullptr; }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
  bool is_set_ = false;
};

}  // namespace ge
