#include "python/unready_inputs.h"

#include <algorithm>
#include <cmath>

namespace opwright::sim {
namespace {

constexpr int kMaxNesting = 8;
// Smaller floats are all of one kind.
constexpr int kLeastExponent = 8;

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

}  // namespace

// Empty unless the numbers are all integers of 64 bits, or all finite floats.
std::optional<UnreadyInputs::Tensor> UnreadyInputs::ReadNumbers(PyObject* input) {
  Spec spec;
  PyObject* first = input;
  double count = 1;
  while (IsRow(first) && PySequence_Fast_GET_SIZE(first) > 0 && spec.dims.size() < kMaxNesting) {
    count *= static_cast<double>(spec.dims.emplace_back(PySequence_Fast_GET_SIZE(first)));
    first = PySequence_Fast_GET_ITEM(first, 0);
  }
  const bool floats = PyFloat_CheckExact(first);
  if (!(floats || PyLong_CheckExact(first)) || count > INT32_MAX) return std::nullopt;
  spec.dtype = floats ? aicpu::DT_DOUBLE : aicpu::DT_INT64;
  py::object array = NewArray(spec);
  void* const data = PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.ptr()));
  if (floats) {
    double largest = 0;
    auto store = [&, next = static_cast<double*>(data)](PyObject* number) mutable {
      if (!PyFloat_CheckExact(number)) return false;
      const double magnitude = std::fabs(*next++ = PyFloat_AS_DOUBLE(number));
      largest = std::max(largest, magnitude);
      return magnitude < 0x1p1023;
    };
    if (!ForEachNumber(input, spec.dims.data(), spec.dims.size(), store)) return std::nullopt;
    int exponent = 0;
    std::frexp(largest, &exponent);
    return Tensor{kFloats, std::max(exponent, kLeastExponent), std::move(array)};
  }
  int64_t signs = 0;
  uint64_t bits = 0;
  auto store = [&, next = static_cast<int64_t*>(data)](PyObject* number) mutable {
    if (!PyLong_CheckExact(number)) return false;
    int overflow = 0;
    const int64_t value = *next++ = PyLong_AsLongLongAndOverflow(number, &overflow);
    signs |= value;
    bits |= value < 0 ? ~value : value;
    return overflow == 0;
  };
  if (!ForEachNumber(input, spec.dims.data(), spec.dims.size(), store)) return std::nullopt;
  return Tensor{signs < 0 ? kIntegers : kNaturals, 64 - __builtin_clzll(bits | 1),
                std::move(array)};
}

bool UnreadyInputs::Add(PyObject* input) {
  if (input == Py_None) {
    kinds_.push_back(kAbsent);
    return true;
  }
  std::optional<Tensor> tensor;
  if (!PyArray_CheckExact(input)) {
    tensor = ReadNumbers(input);
  } else if (auto* array = reinterpret_cast<PyArrayObject*>(input);
             PyArray_ISNUMBER(array) || AsReadyArray(input) != nullptr) {
    tensor = Tensor{kArray, PyArray_TYPE(array), py::reinterpret_borrow<py::object>(input)};
  }
  if (!tensor) return false;
  kinds_.insert(kinds_.end(), {tensor->form, tensor->detail});
  tensors_.push_back(std::move(*tensor));
  return true;
}

std::optional<UnreadyInputs> UnreadyInputs::Read(PyObject* const* inputs,
                                                 const std::vector<bool>& takes_list) {
  UnreadyInputs read;
  read.kinds_.reserve(2 * takes_list.size());
  for (size_t i = 0; i < takes_list.size(); ++i) {
    if (!takes_list[i]) {
      if (!read.Add(inputs[i])) return std::nullopt;
      continue;
    }
    if (!IsRow(inputs[i])) return std::nullopt;
    const Py_ssize_t length = PySequence_Fast_GET_SIZE(inputs[i]);
    read.kinds_.insert(read.kinds_.end(), {kList, static_cast<int>(length)});
    for (Py_ssize_t k = 0; k < length; ++k) {
      if (!read.Add(PySequence_Fast_GET_ITEM(inputs[i], k))) return std::nullopt;
    }
  }
  return read;
}

bool UnreadyInputs::AlwaysBecome(const std::vector<aicpu::DataType>& dtypes) const {
  const auto becomes = [](const Tensor& tensor, aicpu::DataType dtype) {
    // An array stands for its kind, and a pair of extremes for that of numbers.
    py::object kind = tensor.array;
    if (tensor.form == kFloats) {
      const double largest = std::nextafter(std::ldexp(1, tensor.detail), 0);
      kind = py::make_tuple(-largest, largest);
    } else if (tensor.form != kArray) {
      const auto largest = static_cast<int64_t>((uint64_t{1} << tensor.detail) - 1);
      kind = py::make_tuple(tensor.form == kNaturals ? 0 : ~largest, largest);
    }
    return CallPython(Python().always_becomes, kind, py::int_(+dtype)).cast<bool>();
  };
  return std::equal(tensors_.begin(), tensors_.end(), dtypes.begin(), dtypes.end(), becomes);
}

std::vector<PyObject*> UnreadyInputs::Convert(const std::vector<aicpu::DataType>& dtypes) {
  std::vector<PyObject*> ready(tensors_.size());
  for (size_t i = 0; i < ready.size(); ++i) {
    py::object& array = tensors_[i].array;
    if (dtypes[i] != aicpu::DT_STRING) {
      PyArray_Descr* const descr = DescrOf(dtypes[i]);
      array = Own(MayTakeGil([&] {
        return PyArray_FromArray(reinterpret_cast<PyArrayObject*>(array.ptr()), descr,
                                 NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST);
      }));
    }
    ready[i] = array.ptr();
  }
  return ready;
}

}  // namespace opwright::sim
