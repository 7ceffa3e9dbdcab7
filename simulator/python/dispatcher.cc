#include "python/dispatcher.h"

#include <algorithm>
#include <cstring>

namespace opwright::sim {
namespace {

// Only conversions are remembered here, never state, so forgetting them all costs only time.
constexpr size_t kMaxEntries = 256;
constexpr size_t kMaxKeyBytes = size_t{32} << 20;
// The key, the binding, the plan and the kernel each hold the values.
constexpr size_t kCopies = 4;
constexpr int kMaxDepth = 4;
constexpr size_t kLongList = 64;

// Spells Python values as bytes, such that equal bytes mean equal types and values. `Sink` is a
// KeyWriter or a KeyMatcher.
template <class Sink>
class Speller {
 public:
  explicit Speller(Sink& sink) : sink_(sink) {}

  // Returns false if the sink refuses, or if a value is of a type that could change unseen.
  bool Spell(PyObject* const* values, size_t count, int depth = 0) {
    for (size_t i = 0; i < count; ++i) {
      if (!SpellOne(values[i], depth)) return false;
    }
    return true;
  }

 private:
  template <class Word>
  bool Put(char tag, Word word) {
    char bytes[1 + sizeof word] = {tag};
    std::memcpy(bytes + 1, &word, sizeof word);
    return sink_.Put(bytes, sizeof bytes);
  }

  bool PutBytes(char tag, const void* data, size_t size) {
    return Put(tag, size) && sink_.Put(data, size);
  }

  bool SpellOne(PyObject* value, int depth) {
    if (PyFloat_CheckExact(value)) return Put('f', PyFloat_AS_DOUBLE(value));
    if (PyLong_CheckExact(value)) {
      int overflow = 0;
      const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
      return overflow == 0 && Put('i', number);
    }
    if (value == Py_None || PyBool_Check(value))
      return Put('p', reinterpret_cast<uintptr_t>(value));
    if (PyUnicode_CheckExact(value)) {
      return Put('k', static_cast<char>(PyUnicode_KIND(value))) &&
             PutBytes('s', PyUnicode_DATA(value),
                      PyUnicode_GET_LENGTH(value) * PyUnicode_KIND(value));
    }
    if (PyBytes_CheckExact(value)) {
      return PutBytes('b', PyBytes_AS_STRING(value), PyBytes_GET_SIZE(value));
    }
    return depth < kMaxDepth && SpellCompound(value, depth + 1);
  }

  bool SpellCompound(PyObject* value, int depth) {
    if (PyList_CheckExact(value) || PyTuple_CheckExact(value)) {
      const size_t length = PySequence_Fast_GET_SIZE(value);
      const auto spell = [&] {
        return Put('l', length) && Spell(PySequence_Fast_ITEMS(value), length, depth);
      };
      return length < kLongList ? spell() : sink_.PutLongList(value, spell);
    }
    if (PyDict_CheckExact(value)) {
      PyObject* pair[2];
      for (Py_ssize_t position = 0; PyDict_Next(value, &position, pair, pair + 1) != 0;) {
        if (!Spell(pair, 2, depth)) return false;
      }
      return Put('d', PyDict_GET_SIZE(value));
    }
    if (PyType_Check(value) || PyArray_DescrCheck(value)) {
      sink_.Pin(value);
      return Put('p', reinterpret_cast<uintptr_t>(value));
    }
    if (PyArray_IsScalar(value, Number) || PyArray_IsScalar(value, Bool)) {
      return SpellArray('n', Own(PyArray_FromScalar(value, nullptr)).ptr());
    }
    return SpellArray('a', value);
  }

  bool SpellArray(char tag, PyObject* value) {
    PyArrayObject* array = AsReadyArray(value);
    return array != nullptr && PyArray_ISNUMBER(array) && Put(tag, PyArray_TYPE(array)) &&
           PutBytes('r', PyArray_DIMS(array), PyArray_NDIM(array) * sizeof(npy_intp)) &&
           PutBytes('v', PyArray_DATA(array), PyArray_NBYTES(array));
  }

  Sink& sink_;
};

struct KeyWriter {
  bool Put(const void* data, size_t size) {
    key.append(static_cast<const char*>(data), size);
    return true;
  }
  // For an object that is spelled by its address.
  void Pin(PyObject* object) { pinned.push_back(py::reinterpret_borrow<py::object>(object)); }

  template <class Spell>
  bool PutLongList(PyObject* list, Spell spell) {
    const size_t begin = key.size();
    if (!spell()) return false;
    PyObject* const* items = PySequence_Fast_ITEMS(list);
    const auto is_number = [](PyObject* x) {
      return PyFloat_CheckExact(x) || PyLong_CheckExact(x);
    };
    if (std::all_of(items, items + PySequence_Fast_GET_SIZE(list), is_number)) {
      snapshots.push_back({begin, key.size(), Own(PySequence_Tuple(list))});
    }
    return true;
  }

  // A snapshot also holds the values' objects.
  size_t Bytes() const { return key.size() * (snapshots.empty() ? kCopies : kCopies + 3); }

  std::string key;
  std::vector<py::object> pinned;
  std::vector<ListSnapshot> snapshots;
};

// Compares with a key without building one, which is all that a call in a loop needs. It wins 2.5x
// where an attribute is a long array.
struct KeyMatcher {
  bool Put(const void* data, size_t size) {
    if (size > key.size() - done || (size > 0 && std::memcmp(&key[done], data, size) != 0))
      return false;
    done += size;
    return true;
  }
  void Pin(PyObject* /*object*/) {}

  template <class Spell>
  bool PutLongList(PyObject* list, Spell spell) {
    const Py_ssize_t length = PySequence_Fast_GET_SIZE(list);
    PyObject* const* items = PySequence_Fast_ITEMS(list);
    for (const auto& [begin, end, known] : snapshots) {
      if (begin == done && PyTuple_GET_SIZE(known.ptr()) == length &&
          std::equal(items, items + length, PySequence_Fast_ITEMS(known.ptr()))) {
        done = end;
        return true;
      }
    }
    return spell();
  }

  std::string_view key;
  const std::vector<ListSnapshot>& snapshots;
  size_t done = 0;
};

}  // namespace

std::shared_ptr<Caller> Dispatcher::Bind(PyObject* const* attributes, size_t count) const {
  return std::make_shared<Caller>(CallPython(bind_, attributes, count));
}

// A path has no spelling, but its text has, and that spares reading its file on every call.
py::object Dispatcher::CallUnspelled(Arguments given) {
  std::vector<PyObject*> values(given.values, given.values + given.count);
  std::vector<py::object> texts;
  for (size_t i = input_count_; i + 1 < given.count; ++i) {
    if (PyObject_HasAttrString(reinterpret_cast<PyObject*>(Py_TYPE(values[i])), "__fspath__") == 0)
      continue;
    values[i] = texts.emplace_back(Own(MayTakeGil([&] { return PyOS_FSPath(values[i]); }))).ptr();
  }
  if (!texts.empty()) return Call({values.data(), given.count, nullptr});
  return Bind(given.values + input_count_, given.count - input_count_ - 1)
      ->Call(given.values, input_count_, given.values[given.count - 1]);
}

py::object Dispatcher::Call(Arguments given) {
  PyObject* const* arguments = given.values;
  const size_t count = given.count;
  if (count <= input_count_) throw Error(kOpwrightInternal, "too few arguments for this op");
  PyObject* const* attributes = arguments + input_count_;
  const size_t attribute_count = count - input_count_ - 1;
  // Takes its own reference, since another thread may empty the table during the call.
  const auto call =
      [&](std::shared_ptr<Caller> caller) {  // NOLINT(performance-unnecessary-value-param)
        return caller->Call(arguments, input_count_, arguments[count - 1]);
      };

  if (latest_ != nullptr) {
    KeyMatcher matcher{latest_->first, latest_->second.snapshots};
    if (Speller(matcher).Spell(attributes, attribute_count) && matcher.done == matcher.key.size() &&
        latest_->second.caller->IsCurrent()) {
      return call(latest_->second.caller);
    }
  }
  KeyWriter writer;
  if (!Speller(writer).Spell(attributes, attribute_count)) return CallUnspelled(given);
  auto found = entries_.find(writer.key);
  if (found == entries_.end() || !found->second.caller->IsCurrent()) {
    Entry entry{Bind(attributes, attribute_count), std::move(writer.pinned), {}};
    const size_t bytes = writer.Bytes() + (kCopies * entry.caller->file_bytes());
    entry.snapshots = std::move(writer.snapshots);
    // Freed only after the table is whole again, because that runs Python code.
    decltype(entries_) forgotten;
    key_bytes_ += bytes;
    if (entries_.size() >= kMaxEntries || (entries_.size() > 1 && key_bytes_ > kMaxKeyBytes)) {
      forgotten.swap(entries_);
      key_bytes_ = bytes;
    }
    const auto place = entries_.try_emplace(std::move(writer.key)).first;
    std::swap(place->second, entry);
    latest_ = &*place;
    return call(latest_->second.caller);
  }
  latest_ = &*found;
  return call(found->second.caller);
}

}  // namespace opwright::sim
