#include "runner/audit.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "runtime/host_services.h"
#include "runtime/memory.h"
#include "runtime/node.h"
#include "runtime/thread_pool.h"
#include "runtime/wire.h"

namespace opwright::sim {
namespace {

constexpr uint64_t kGuardBytes = 4096;
// A checker tries wild attribute values, and must not fill the machine for them.
constexpr uint64_t kMaxOutputBytes = uint64_t{256} << 20;

// Memory filled with one byte, with a margin of the same on each side.
class GuardedBuffer {
 public:
  GuardedBuffer(uint64_t bytes, uint64_t margin, char fill)
      : block_(bytes + (2 * margin)), margin_(margin), fill_(fill) {
    if (block_.data() != nullptr) std::fill_n(block_.data(), block_.bytes(), fill);
  }

  char* data() const { return block_.data() == nullptr ? nullptr : block_.data() + margin_; }

  void CheckMargins(const std::string& label, std::vector<Finding>& findings) const {
    const auto touched = [&](const char* margin) {
      return std::any_of(margin, margin + margin_, [&](char byte) { return byte != fill_; });
    };
    if (block_.data() == nullptr) return;
    if (touched(block_.data())) {
      findings.push_back({"overrun", "the kernel wrote before the start of " + label});
    }
    if (touched(block_.data() + block_.bytes() - margin_)) {
      findings.push_back({"overrun", "the kernel wrote past the end of " + label});
    }
  }

 private:
  Block block_;
  uint64_t margin_;
  char fill_;
};

class Audit : OutputAllocator {
 public:
  Audit(const Library& library, std::string_view request, bool exact_buffers)
      : wire_(request),
        node_(Plan::Decode(library, wire_.Blob())),
        margin_(exact_buffers ? 0 : kGuardBytes) {
    if (wire_.Int() != 0) library.ResetState();
    SetNumThreads(static_cast<int>(wire_.Int()));
    SetForcedSplit(static_cast<int>(wire_.Int()));
    SetIgnoresGrain(wire_.Int() != 0);
    fill_ = static_cast<char>(wire_.Int());
    only_infers_ = wire_.Int() != 0;
  }

  std::string Run() {
    WireWriter reply;
    std::vector<Spec> outputs;
    try {
      outputs = only_infers_ ? Infer() : Launch();
      reply.Blob("");
      reply.Blob("");
    } catch (const Error& error) {
      reply.Blob(OpwrightCodeName(error.code));
      reply.Blob(error.what());
    }
    const std::vector<Finding> findings = Inspect();
    reply.Int(static_cast<int64_t>(findings.size()));
    for (const Finding& finding : findings) {
      reply.Blob(finding.kind);
      reply.Blob(finding.message);
    }
    reply.Int(static_cast<int64_t>(node_.output_ports().size()));
    for (const Port& port : node_.output_ports()) reply.Int(port.count);
    reply.Int(static_cast<int64_t>(outputs.size()));
    for (const Spec& output : outputs) {
      reply.Int(output.dtype);
      reply.Array(output.dims);
      if (only_infers_) {
        reply.Array(output.max_dims);
      } else {
        reply.Blob({static_cast<const char*>(output.data), output.bytes});
      }
    }
    return reply.bytes();
  }

 private:
  void* Allocate(size_t index, const Spec& output) override {
    if (output.bytes > kMaxOutputBytes) return nullptr;
    return outputs_.insert_or_assign(index, GuardedBuffer(output.bytes, margin_, fill_))
        .first->second.data();
  }

  std::vector<Spec> Infer() {
    return ShapeInference(node_.plan())
        .Run(wire_.List([&] {
          return Spec{static_cast<aicpu::DataType>(wire_.Int()), wire_.Array<int64_t>(),
                      wire_.Array<int64_t>()};
        }),
             /*constants=*/true);
  }

  std::vector<Spec> Launch() {
    for (int64_t index = 0, count = wire_.Int(); index < count; ++index) {
      const auto dtype = static_cast<aicpu::DataType>(wire_.Int());
      const auto dims = wire_.Array<int64_t>();
      const std::string_view bytes = originals_.emplace_back(wire_.Blob());
      char* data = inputs_.emplace_back(bytes.size(), margin_, fill_).data();
      std::copy(bytes.begin(), bytes.end(), data);
      node_.SetInput(index, dtype, dims.data(), dims.size(), data, bytes.size());
    }
    node_.Prepare();
    node_.Launch(*this);
    return node_.outputs();
  }

  std::vector<Finding> Inspect() const {
    std::vector<Finding> findings = node_.findings();
    const Plan& plan = node_.plan();
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const std::string label = "input '" + Plan::TensorName(plan.inputs, i) + "'";
      inputs_[i].CheckMargins(label, findings);
      if (!std::equal(originals_[i].begin(), originals_[i].end(), inputs_[i].data())) {
        findings.push_back({"input-write", "the kernel wrote into " + label});
      }
    }
    for (const auto& [i, buffer] : outputs_) {
      buffer.CheckMargins("output '" + Plan::TensorName(node_.output_ports(), i) + "'", findings);
    }
    return findings;
  }

  WireReader wire_;
  Node node_;
  uint64_t margin_;
  char fill_ = 0;
  bool only_infers_ = false;
  std::vector<std::string_view> originals_;
  std::vector<GuardedBuffer> inputs_;
  std::map<size_t, GuardedBuffer> outputs_;
};

}  // namespace

std::string AuditLaunch(const Library& library, std::string_view request, bool exact_buffers) {
  return Audit(library, request, exact_buffers).Run();
}

int ServeLaunches(const char* library_path, bool exact_buffers) {
  // What a kernel prints must not mix with the replies.
  std::FILE* replies = fdopen(dup(STDOUT_FILENO), "wb");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  StopRecycling();
  try {
    const Library& library = Library::Load(library_path);
    for (uint64_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
      std::string request(size, '\0');
      if (std::fread(request.data(), 1, size, stdin) != size) break;
      WireWriter frame;
      frame.Blob(AuditLaunch(library, request, exact_buffers));
      std::fwrite(frame.bytes().data(), 1, frame.bytes().size(), replies);
      std::fflush(replies);
    }
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.code == kOpwrightInvalidArgument ? kRefusedToLoad : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace opwright::sim
