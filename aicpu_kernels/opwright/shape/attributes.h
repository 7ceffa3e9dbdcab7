// Fills a generated Attrs struct, from GE's operator or from a kernel's context alike.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "opwright/base/status.h"

namespace opwright {

// The position of `text` among `choices`, in any ASCII letter case. Fails if it is not there.
int ParseChoice(const char* attribute, const std::string& text,
                std::initializer_list<const char*> choices);

[[noreturn]] void FailForMissing(const char* attribute);

// `Source` has bool Get(const char* name, T& value) for each attribute type T.
template <class Source>
class AttributeReader {
 public:
  explicit AttributeReader(const Source& source) : source_(source) {}

  template <class T>
  void Required(const char* name, T& value) {
    if (!source_.Get(name, value)) FailForMissing(name);
  }

  template <class T>
  void Optional(const char* name, T& value) {
    source_.Get(name, value);
  }

  template <class T>
  void Optional(const char* name, std::optional<T>& value) {
    if (!source_.Get(name, value.emplace())) value.reset();
  }

  // A host has read the file, if one is named.
  template <class T>
  void FromFile(const char* name, T& value, const std::string& /*path*/) {
    Optional(name, value);
  }

  template <class Enum>
  void Required(const char* name, Enum& value, std::initializer_list<const char*> choices) {
    std::string text;
    Required(name, text);
    value = static_cast<Enum>(ParseChoice(name, text, choices));
  }

  template <class Enum>
  void Optional(const char* name, Enum& value, std::initializer_list<const char*> choices) {
    std::string text;
    if (source_.Get(name, text)) value = static_cast<Enum>(ParseChoice(name, text, choices));
  }

  template <class Enum>
  void Optional(const char* name, std::optional<Enum>& value,
                std::initializer_list<const char*> choices) {
    std::string text;
    if (source_.Get(name, text)) value = static_cast<Enum>(ParseChoice(name, text, choices));
  }

 private:
  const Source& source_;
};

// Visits a generated Attrs struct, to find about how much memory it holds.
struct AttributeWeigher {
  template <class T>
  void Required(const char* /*name*/, const T& value,
                std::initializer_list<const char*> /*choices*/ = {}) {
    Add(value);
  }
  template <class T>
  void Optional(const char* /*name*/, const T& value,
                std::initializer_list<const char*> /*choices*/ = {}) {
    Add(value);
  }
  template <class T>
  void FromFile(const char* /*name*/, const T& value, const std::string& /*path*/) {
    Add(value);
  }

  template <class T>
  void Add(const T& /*value*/) {
    bytes += sizeof(T);
  }
  void Add(const std::string& text) {
    bytes += static_cast<int64_t>(sizeof(std::string) + text.size());
  }
  template <class T>
  void Add(const std::optional<T>& value) {
    if (value) Add(*value);
  }
  template <class T>
  void Add(const std::vector<T>& list) {
    for (const T& item : list) Add(item);
  }

  int64_t bytes = 0;
};

template <class Attrs>
int64_t BytesOfAttrs(const Attrs& attrs) {
  AttributeWeigher weigher;
  Attrs::Visit(attrs, weigher);
  return weigher.bytes;
}

template <class Attrs, class Source>
Attrs ReadAttrs(const Source& source) {
  Attrs attrs;
  AttributeReader<Source> reader(source);
  Attrs::Visit(attrs, reader);
  return attrs;
}

}  // namespace opwright
