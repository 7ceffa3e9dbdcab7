#include "graph/operator_reg.h"
#include "runtime/library.h"

namespace opwright::sim {
namespace {

template <class Function>
bool KeepFirst(Function& slot, const Function& function) {
  if (!slot) slot = function;
  return true;
}

}  // namespace

bool RegisterPrototype(const char* type, ge::Operator (*create)()) {
  return KeepFirst(Library::Registering().Entry(type).create_operator, create);
}

bool RegisterInferShape(const char* type, const OperatorFunction& infer, const char* file) {
  Library::Registering().NoteDefinition(std::string("the InferShape of ") + type, file);
  return KeepFirst(Library::Registering().Entry(type).infer_shape, infer);
}

bool RegisterVerifier(const char* type, const OperatorFunction& verify, const char* file) {
  Library::Registering().NoteDefinition(std::string("the verifier of ") + type, file);
  return KeepFirst(Library::Registering().Entry(type).verify, verify);
}

}  // namespace opwright::sim
