#include "candidate_sampling/common/learned_state.h"

#include "opwright/algorithms/modulus.h"

namespace opwright::sampling {
namespace {

// Far beyond any training run, and low enough that no sum overflows.
constexpr uint64_t kMaxTotal = uint64_t{1} << 62;

template <class Count>
class Learned final : public Distribution {
 public:
  Learned(const CountTree<Count>& tree, int64_t range, uint64_t total)
      : tree_(tree), range_(range), total_(total) {}

  int64_t range() const override { return range_; }
  int64_t grain() const override { return 1024; }

  // The width of a draw follows the total alone, so that a restored state draws the same.
  DrawRule rule() const override {
    if (total_ <= UINT32_MAX)
      return {DrawRule::kBounded32, Modulus<uint32_t>(total_).biased_words()};
    return {DrawRule::kBounded64, Modulus<uint64_t>(total_).biased_words()};
  }

  void Resolve(const uint32_t* words, int64_t* ids, int64_t count) const override {
    if (total_ <= UINT32_MAX) {
      Vectorized([=, total = Modulus<uint32_t>(total_)] {
        for (int64_t i = 0; i < count; ++i) ids[i] = total.Of(words[i]);
      });
    } else {
      Remainders(words, ids, count, total_);
    }
    tree_.Locate(ids, count);
  }

  void ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                      const CountRule& rule) const override {
    tree_.Probabilities(ids, counts, count, static_cast<float>(total_));
    rule.Apply(counts, count);
  }

 private:
  const CountTree<Count>& tree_;
  int64_t range_;
  uint64_t total_;
};

template <class Count>
CountTree<Count> TreeOf(const std::vector<SeenId>& entries, int64_t range, bool dense) {
  CountTree<Count> tree(range, dense);
  for (const SeenId& entry : entries) {
    tree.Reserve(&entry.id, 1);
    tree.Add(&entry.id, 1, static_cast<Count>(entry.times));
  }
  return tree;
}

}  // namespace

std::vector<SeenId> LearnedState::Entries() const {
  return std::visit([](const auto& tree) { return tree.Entries(); }, tree_);
}

void LearnedState::Rebuild(const std::vector<SeenId>& entries, uint64_t total, bool dense) {
  if (total <= UINT32_MAX) {
    tree_ = TreeOf<uint32_t>(entries, range_, dense);
  } else {
    tree_ = TreeOf<uint64_t>(entries, range_, dense);
  }
}

Status LearnedState::SampleAndLearn(const Request& request) {
  const In<int64_t> labels = request.labels;
  const uint64_t next_total = total_ + labels.size();
  // All that can run out of memory comes first, and changes no count.
  const auto [dense, densify] = std::visit(
      [&](const auto& tree) {
        return std::pair(tree.dense(), tree.ShouldBeDense(labels.size(), total_ - range_));
      },
      tree_);
  if (densify || (next_total > UINT32_MAX && tree_.index() == 0)) {
    Rebuild(Entries(), next_total, dense || densify);
  }
  return std::visit(
      [&](auto& tree) {
        tree.Reserve(labels.data(), labels.size());
        OPWRIGHT_RETURN_IF_ERROR(Sample(Learned(tree, range_, total_), stream(), request));
        tree.Add(labels.data(), labels.size(), 1);
        total_ = next_total;
        return Ok();
      },
      tree_);
}

void LearnedState::Save(StateWriter& writer) const {
  RandomState::Save(writer);
  const std::vector<SeenId> entries = Entries();
  writer.Write(entries.size());
  for (const SeenId& entry : entries) {
    writer.Write(entry.id);
    writer.Write(entry.times);
  }
}

void LearnedState::Restore(StateReader& reader) {
  RandomState::Restore(reader);
  const uint64_t count = reader.Read();
  StateReader::Expect(count <= reader.words_left() / 2, "it ends early");
  std::vector<SeenId> entries(count);
  int64_t previous = -1;
  for (SeenId& entry : entries) {
    entry = {static_cast<int64_t>(reader.Read()), reader.Read()};
    StateReader::Expect(entry.id > previous && entry.id < range_, "an id is out of order or range");
    StateReader::Expect(entry.times <= kMaxTotal - total_, "a count is too large");
    previous = entry.id;
    total_ += entry.times;
  }
  Rebuild(entries, total_,
          std::get<0>(tree_).ShouldBeDense(static_cast<int64_t>(count), total_ - range_));
}

}  // namespace opwright::sampling
