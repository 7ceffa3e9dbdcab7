#include "python/unready_inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace opwright::sim {
namespace {

// An array's kind is its NumPy type number. A list of tensors is announced by ~length.
constexpr int kNone = 1 << 16;
// Python floats that overflow no dtype.
constexpr int kMildFloats = 1 << 17;
// Python integers, with a bit for each GE dtype that holds them all.
constexpr int kIntegers = 1 << 18;

constexpr double kLargestHalf = 65504;
constexpr int kMaxNesting = 8;

template <class T>
int BitIfHolds(aicpu::DataType dtype, int64_t low, int64_t high) {
  using Limits = std::numeric_limits<T>;
  const bool holds = low >= static_cast<int64_t>(Limits::min()) &&
                     (sizeof(T) == 8 || high <= static_cast<int64_t>(Limits::max()));
  return holds ? 1 << dtype : 0;
}

int KindOfIntegers(int64_t low, int64_t high) {
  using namespace aicpu;
  return kIntegers | BitIfHolds<int8_t>(DT_INT8, low, high) |
         BitIfHolds<uint8_t>(DT_UINT8, low, high) | BitIfHolds<int16_t>(DT_INT16, low, high) |
         BitIfHolds<uint16_t>(DT_UINT16, low, high) | BitIfHolds<int32_t>(DT_INT32, low, high) |
         BitIfHolds<uint32_t>(DT_UINT32, low, high) | BitIfHolds<int64_t>(DT_INT64, low, high) |
         BitIfHolds<uint64_t>(DT_UINT64, low, high);
}

bool IsRow(PyObject* object) { return PyList_CheckExact(object) || PyTuple_CheckExact(object); }

// Calls visit(number) until it returns false. Also returns false if the rows are not all as `dims`
// say.
template <class Visit>
bool ForEachNumber(PyObject* object, const int64_t* dims, size_t rank, Visit& visit) {
  if (rank == 0) return visit(object);
  if (!IsRow(object) || PySequence_Fast_GET_SIZE(object) != *dims) return false;
  PyObject* const* items = PySequence_Fast_ITEMS(object);
  return std::all_of(items, items + *dims, [&](PyObject* item) {
    return rank == 1 ? visit(item) : ForEachNumber(item, dims + 1, rank - 1, visit);
  });
}

// Returns the kind, or -1 unless the numbers are all integers or all mild floats.
int ReadNumbers(PyObject* input, py::object& array) {
  Spec spec;
  PyObject* first = input;
  double count = 1;
  while (IsRow(first) && PySequence_Fast_GET_SIZE(first) > 0 && spec.dims.size() < kMaxNesting) {
    count *= static_cast<double>(spec.dims.emplace_back(PySequence_Fast_GET_SIZE(first)));
    first = PySequence_Fast_GET_ITEM(first, 0);
  }
  const bool floats = PyFloat_CheckExact(first);
  if (!(floats || PyLong_CheckExact(first)) || count > INT32_MAX) return -1;
  spec.dtype = floats ? aicpu::DT_DOUBLE : aicpu::DT_INT64;
  array = NewArray(spec);
  void* const data = PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.ptr()));
  if (floats) {
    auto store = [next = static_cast<double*>(data)](PyObject* number) mutable {
      return PyFloat_CheckExact(number) &&
             std::fabs(*next++ = PyFloat_AS_DOUBLE(number)) <= kLargestHalf;
    };
    return ForEachNumber(input, spec.dims.data(), spec.dims.size(), store) ? kMildFloats : -1;
  }
  int64_t low = 0;
  int64_t high = 0;
  auto store = [&, next = static_cast<int64_t*>(data)](PyObject* number) mutable {
    if (!PyLong_CheckExact(number)) return false;
    int overflow = 0;
    const int64_t value = *next++ = PyLong_AsLongLongAndOverflow(number, &overflow);
    low = std::min(low, value);
    high = std::max(high, value);
    return overflow == 0;
  };
  return ForEachNumber(input, spec.dims.data(), spec.dims.size(), store) ? KindOfIntegers(low, high)
                                                                         : -1;
}

bool KindFits(int kind, aicpu::DataType dtype) {
  if (dtype == aicpu::DT_STRING)
    return kind == NPY_OBJECT || kind == NPY_STRING || kind == NPY_UNICODE;
  const py::object descr = Own(reinterpret_cast<PyObject*>(DescrOf(dtype)));
  const int target = reinterpret_cast<PyArray_Descr*>(descr.ptr())->type_num;
  if (kind == kMildFloats) return PyTypeNum_ISFLOAT(target);
  if (kind >= kIntegers) {
    // Every float type holds the integers of eight bits.
    return PyTypeNum_ISINTEGER(target) ||
           (PyTypeNum_ISFLOAT(target) && (kind & 1 << aicpu::DT_INT8) != 0);
  }
  return kind == target || (PyTypeNum_ISINTEGER(kind) && PyTypeNum_ISINTEGER(target) &&
                            PyArray_CanCastSafely(kind, target) != 0);
}

}  // namespace

bool UnreadyInputs::Add(PyObject* input) {
  if (input == Py_None) {
    kinds_.push_back(kNone);
    return true;
  }
  Tensor tensor{-1, py::reinterpret_borrow<py::object>(input)};
  if (!PyArray_CheckExact(input)) {
    tensor.kind = ReadNumbers(input, tensor.array);
  } else if (auto* array = reinterpret_cast<PyArrayObject*>(input);
             PyArray_ISNUMBER(array) || AsReadyArray(input) != nullptr) {
    tensor.kind = PyArray_TYPE(array);
  }
  kinds_.push_back(tensor.kind);
  return tensors_.emplace_back(std::move(tensor)).kind >= 0;
}

std::optional<UnreadyInputs> UnreadyInputs::Read(PyObject* const* inputs,
                                                 const std::vector<bool>& takes_list) {
  UnreadyInputs read;
  for (size_t i = 0; i < takes_list.size(); ++i) {
    if (!takes_list[i]) {
      if (!read.Add(inputs[i])) return std::nullopt;
      continue;
    }
    if (!IsRow(inputs[i])) return std::nullopt;
    const Py_ssize_t length = PySequence_Fast_GET_SIZE(inputs[i]);
    read.kinds_.push_back(~static_cast<int>(length));
    for (Py_ssize_t k = 0; k < length; ++k) {
      if (!read.Add(PySequence_Fast_GET_ITEM(inputs[i], k))) return std::nullopt;
    }
  }
  return read;
}

bool UnreadyInputs::AlwaysFit(const std::vector<aicpu::DataType>& dtypes) const {
  return std::equal(
      tensors_.begin(), tensors_.end(), dtypes.begin(), dtypes.end(),
      [](const Tensor& tensor, aicpu::DataType dtype) { return KindFits(tensor.kind, dtype); });
}

std::vector<PyObject*> UnreadyInputs::Convert(const std::vector<aicpu::DataType>& dtypes) {
  std::vector<PyObject*> ready(tensors_.size());
  for (size_t i = 0; i < ready.size(); ++i) {
    py::object& array = tensors_[i].array;
    if (dtypes[i] != aicpu::DT_STRING) {
      array = Own(PyArray_FromArray(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                    DescrOf(dtypes[i]), NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
    }
    ready[i] = array.ptr();
  }
  return ready;
}

}  // namespace opwright::sim
