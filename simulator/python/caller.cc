#include "python/caller.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <tuple>

#include "python/unready_inputs.h"

namespace opwright::sim {
namespace {

// An arrangement has one code for each input: an array's NumPy type number, or one of these. A
// list's code is followed by those of its arrays.
constexpr int kNotReady = -1;
constexpr int kAbsent = -2;
constexpr int kEmptyList = -3;

// Lists of tensors have endless arrangements. Forgetting them costs only time.
constexpr size_t kMaxRemembered = 64;

// Calls visit(code, array) for each code until it returns false.
template <class Visit>
bool Walk(PyObject* const* inputs, size_t count, Visit visit) {
  const auto visit_array = [&](PyObject* object) {
    if (object == Py_None) return visit(kAbsent, nullptr);
    PyArrayObject* array = AsReadyArray(object);
    return visit(array == nullptr ? kNotReady : PyArray_TYPE(array), array);
  };
  for (size_t i = 0; i < count; ++i) {
    PyObject* input = inputs[i];
    if (PyList_CheckExact(input) || PyTuple_CheckExact(input)) {
      const Py_ssize_t length = PySequence_Fast_GET_SIZE(input);
      if (!visit(kEmptyList - static_cast<int>(length), nullptr)) return false;
      for (Py_ssize_t k = 0; k < length; ++k) {
        if (!visit_array(PySequence_Fast_GET_ITEM(input, k))) return false;
      }
    } else if (!visit_array(input)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Caller::Caller(const py::object& recipe) {
  std::tie(convert_, launch_for_, files_) =
      recipe.cast<std::tuple<py::object, py::object, decltype(files_)>>();
}

bool Caller::IsCurrent() const {
  return std::all_of(files_.begin(), files_.end(), [](const auto& file) {
    return file.second && file.second == VersionOfFile(file.first);
  });
}

size_t Caller::file_bytes() const {
  size_t bytes = 0;
  for (const auto& [path, version] : files_) bytes += version ? version->back() : 0;
  return bytes;
}

Caller::VariantPointer Caller::Find(PyObject* const* inputs, size_t count) {
  for (const auto& variant : variants_) {
    auto next = variant->arrangement.begin();
    const auto matches = [&](int code, PyArrayObject* /*array*/) {
      return next != variant->arrangement.end() && *next++ == code;
    };
    if (Walk(inputs, count, matches) && next == variant->arrangement.end()) return variant;
  }
  return nullptr;
}

Caller::VariantPointer Caller::Add(const py::object& inputs) {
  auto variant = std::make_shared<Variant>();
  Walk(PySequence_Fast_ITEMS(inputs.ptr()), py::len(inputs),
       [&](int code, PyArrayObject* /*array*/) {
         if (code == kNotReady)
           throw Error(kOpwrightInternal, "a converted input is not a plain array");
         variant->arrangement.push_back(code);
         return true;
       });
  std::vector<int> dtypes;
  std::tie(variant->plan, dtypes, variant->result_type, variant->text) =
      CallPython(launch_for_, inputs)
          .cast<std::tuple<std::shared_ptr<Plan>, std::vector<int>, py::object, bool>>();
  for (const int dtype : dtypes) variant->dtypes.push_back(static_cast<aicpu::DataType>(dtype));
  if (variants_.size() >= kMaxRemembered) {
    variants_.clear();
    decisions_.clear();
  }
  return variants_.emplace_back(std::move(variant));
}

py::object Caller::Call(PyObject* const* inputs, size_t count, PyObject* name) {
  if (const VariantPointer variant = Find(inputs, count)) return Run(*variant, inputs, count);

  std::optional<UnreadyInputs> unready;
  if (takes_list_.size() == count) unready = UnreadyInputs::Read(inputs, takes_list_);
  if (unready && decisions_.count(unready->kinds()) != 0) {
    const VariantPointer variant = decisions_[unready->kinds()];
    const std::vector<PyObject*> arrays = unready->Convert(variant->dtypes);
    return Run(*variant, arrays.data(), arrays.size());
  }

  py::list given(count);
  for (size_t i = 0; i < count; ++i) given[i] = py::handle(inputs[i]);
  const py::object converted = CallPython(convert_, given, py::handle(name));
  PyObject* const* ready = PySequence_Fast_ITEMS(converted.ptr());
  if (PyTuple_Check(converted.ptr())) return py::reinterpret_borrow<py::object>(ready[0]);
  VariantPointer variant = Find(ready, count);
  if (variant == nullptr) variant = Add(converted);
  takes_list_.resize(count);
  for (size_t i = 0; i < count; ++i) takes_list_[i] = PyList_Check(ready[i]);
  if (decisions_.size() >= kMaxRemembered) decisions_.clear();
  if (unready && unready->AlwaysBecome(variant->dtypes)) decisions_[unready->kinds()] = variant;
  return Run(*variant, ready, count);
}

py::object Caller::Run(Variant& variant, PyObject* const* inputs, size_t count) {
  const auto make = [&] { return std::make_unique<Frame>(variant.plan); };
  return variant.frames.With(make, [&](Frame& frame) {
    size_t index = 0;
    Walk(inputs, count, [&](int /*code*/, PyArrayObject* array) {
      if (array == nullptr) return true;
      frame.SetInput(index, variant.dtypes[index], array);
      ++index;
      return true;
    });
    frame.node().kernel_seconds = kernel_seconds;
    frame.Run();
    return Gather(variant, frame);
  });
}

py::object Caller::Gather(const Variant& variant, Frame& frame) {
  size_t next = 0;
  const auto take_list = [&](size_t length) {
    py::list list(length);
    for (size_t i = 0; i < length; ++i) {
      PyList_SET_ITEM(list.ptr(), i, frame.TakeOutput(next++, variant.text).release().ptr());
    }
    return py::object(std::move(list));
  };
  const auto take = [&](const Port& port) {
    return port.is_list ? take_list(port.count) : frame.TakeOutput(next++, variant.text);
  };
  auto* type = reinterpret_cast<PyTypeObject*>(variant.result_type.ptr());
  if (type == &PyList_Type) return take_list(frame.node().outputs().size());
  const std::vector<Port>& ports = frame.node().output_ports();
  if (ports.size() < 2) return ports.empty() ? py::none() : take(ports[0]);

  // What tuple.__new__ does for a named tuple, without the call through Python.
  py::object result = Own(type->tp_alloc(type, static_cast<Py_ssize_t>(ports.size())));
  for (size_t i = 0; i < ports.size(); ++i) {
    PyTuple_SET_ITEM(result.ptr(), i, take(ports[i]).release().ptr());
  }
  return result;
}

}  // namespace opwright::sim
