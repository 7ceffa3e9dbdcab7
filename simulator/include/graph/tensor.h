#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "graph/types.h"

namespace ge {

// A handle, as in GE: copies share their dimensions.
class OPWRIGHT_SIMULATOR_API Shape {
 public:
  Shape() : Shape(std::vector<int64_t>()) {}
  // One dimension of -2 makes the whole rank unknown.
  explicit Shape(std::vector<int64_t> dims);
  // Declared so that a move leaves no empty handle.
  Shape(const Shape&) = default;
  Shape& operator=(const Shape&) = default;
  ~Shape() = default;

  // Zero when the rank is unknown.
  size_t GetDimNum() const { return *dims_ == UNKNOWN_RANK ? 0 : dims_->size(); }
  int64_t GetDim(size_t axis) const { return axis < dims_->size() ? (*dims_)[axis] : 0; }
  graphStatus SetDim(size_t axis, int64_t value);
  std::vector<int64_t> GetDims() const { return *dims_; }
  // As in GE: -1 if a dimension is unknown, and 0 for a scalar or on overflow.
  int64_t GetShapeSize() const;

 private:
  std::shared_ptr<std::vector<int64_t>> dims_;
};

class TensorDesc {
 public:
  using Ranges = std::vector<std::pair<int64_t, int64_t>>;

  TensorDesc() = default;
  explicit TensorDesc(const Shape& shape, Format format = FORMAT_ND, DataType type = DT_FLOAT)
      : shape_(shape), format_(format), type_(type) {}
  void Update(const Shape& shape, Format format = FORMAT_ND, DataType type = DT_FLOAT) {
    shape_ = shape;
    format_ = format;
    type_ = type;
  }

  Shape GetShape() const { return shape_; }
  void SetShape(const Shape& shape) { shape_ = shape; }
  graphStatus SetUnknownDimNumShape() {
    shape_ = Shape(UNKNOWN_RANK);
    return GRAPH_SUCCESS;
  }
  // A new descriptor has no origin. In one from an operator it is the tensor itself, since the
  // simulator never changes a layout.
  Shape GetOriginShape() const { return origin_shape_; }
  void SetOriginShape(const Shape& shape) { origin_shape_ = shape; }
  Format GetOriginFormat() const { return origin_format_; }
  void SetOriginFormat(Format format) { origin_format_ = format; }

  graphStatus GetShapeRange(Ranges& ranges) const {
    ranges = ranges_;
    return GRAPH_SUCCESS;
  }
  graphStatus SetShapeRange(const Ranges& ranges) {
    ranges_ = ranges;
    return GRAPH_SUCCESS;
  }

  Format GetFormat() const { return format_; }
  void SetFormat(Format format) { format_ = format; }
  DataType GetDataType() const { return type_; }
  void SetDataType(DataType type) { type_ = type; }
  int64_t GetRealDimCnt() const { return real_dims_; }
  void SetRealDimCnt(int64_t count) { real_dims_ = count; }

 private:
  Shape shape_;
  Shape origin_shape_;
  Format origin_format_ = FORMAT_ND;
  int64_t real_dims_ = 0;
  Ranges ranges_;
  Format format_ = FORMAT_ND;
  DataType type_ = DT_FLOAT;
};

class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(TensorDesc desc, std::vector<uint8_t> bytes = {})
      : desc_(std::move(desc)), bytes_(std::move(bytes)) {}
  Tensor(TensorDesc desc, const uint8_t* data, size_t size)
      : desc_(std::move(desc)), bytes_(data, data + size) {}

  TensorDesc GetTensorDesc() const { return desc_; }
  const uint8_t* GetData() const { return bytes_.data(); }
  uint8_t* GetData() { return bytes_.data(); }
  size_t GetSize() const { return bytes_.size(); }

 private:
  TensorDesc desc_;
  std::vector<uint8_t> bytes_;
};

class NamedAttrs {};

}  // namespace ge
