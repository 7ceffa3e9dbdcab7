#include "generated/fixed_unigram_candidate_sampler.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>

#include "candidate_sampling/common/alias_table.h"
#include "candidate_sampling/common/sampler.h"
#include "opwright/kernel/table_cache.h"

namespace opwright::ops::fixed_unigram_candidate_sampler {
namespace {

using sampling::AliasTable;

bool IsWeight(float value) { return value >= 0 && value <= FLT_MAX; }

// Reserved ids and then words are numbered from zero, and dealt to the shards in turn. This is how
// many of the first `count` numbers fall to ours.
int64_t ShareOf(const Attrs& attrs, int64_t count) {
  return count > attrs.shard ? ((count - attrs.shard - 1) / attrs.num_shards) + 1 : 0;
}

AliasTable BuildTable(const Attrs& attrs) {
  const Span<float> counts = attrs.unigrams;
  const float* const faulty = std::find_if_not(counts.begin(), counts.end(), IsWeight);
  if (faulty != counts.end()) {
    Fail(InvalidArgument("unigrams[", faulty - counts.begin(), "] is ", *faulty,
                         ", but a weight must be finite and not negative"));
  }
  const std::string source =
      attrs.vocab_file.empty() ? "unigrams" : Join({"vocab_file '", attrs.vocab_file, "'"});
  const int64_t size = ShareOf(attrs, attrs.num_reserved_ids + counts.size());
  if (size != attrs.range_max) {
    Fail(InvalidArgument(
        "range_max is ", attrs.range_max, ", but there are ", size, " ids: ", source, " has ",
        counts.size(), " weights, num_reserved_ids adds ", attrs.num_reserved_ids,
        ", and this is shard ", attrs.shard, " of ", attrs.num_shards,
        ". range_max must count the reserved ids, and only the ids of this shard"));
  }
  const int64_t reserved = ShareOf(attrs, attrs.num_reserved_ids);
  const auto word_of = [&](int64_t id) {
    return attrs.shard + (id * attrs.num_shards) - attrs.num_reserved_ids;
  };
  Buffer<float> weights(size);
  ParallelFor(size, 4096, [&](int64_t begin, int64_t end) {
    for (int64_t id = begin; id < end; ++id) {
      const float count = id < reserved ? 0 : counts[word_of(id)];
      weights[id] =
          id < reserved || attrs.distortion == 1 ? count : std::pow(count, attrs.distortion);
    }
  });
  const float* bad = std::find_if_not(weights.begin(), weights.end(), IsWeight);
  if (bad != weights.end()) {
    const int64_t word = word_of(bad - weights.begin());
    Fail(InvalidArgument("weight ", word, " of ", source, " is ", counts[word],
                         ", which a distortion of ", attrs.distortion, " makes infinite"));
  }
  return AliasTable(std::move(weights));
}

Digest TableKey(const Attrs& attrs) {
  Digest key;
  key.Add(std::string("alias table"))
      .Add(attrs.unigrams)
      .Add(attrs.range_max)
      .Add(attrs.distortion);
  return key.Add(attrs.num_reserved_ids).Add(attrs.num_shards).Add(attrs.shard);
}

}  // namespace

struct State : RandomState {
  explicit State(const Attrs& attrs)
      : RandomState(attrs), first_attrs(attrs), key(TableKey(attrs)) {}

  void Load(const Attrs& attrs) {
    if (table != nullptr) return;
    if (attrs.unigrams.empty()) {
      Fail(InvalidArgument(
          "exactly one of unigrams and vocab_file must be given, but ",
          attrs.vocab_file.empty() ? "neither is" : "only a host can read the file"));
    }
    auto found = SharedTable<AliasTable>(key, [&] { return BuildTable(attrs); });
    if (attrs.unique && found->drawable() < attrs.num_sampled) {
      Fail(InvalidArgument("num_sampled is ", attrs.num_sampled, " with unique set, but only ",
                           found->drawable(), " of the ", attrs.range_max,
                           " ids can be drawn; the others are reserved or have weight 0"));
    }
    table = std::move(found);
  }

  void Start() override { Load(first_attrs); }

  // A pickle of format 1 holds the table of its file, and not the counts. So do its own pickles.
  void Save(StateWriter& writer) const override {
    RandomState::Save(writer);
    if (has_only_the_table) table->Save(writer);
  }

  void Restore(StateReader& reader) override {
    RandomState::Restore(reader);
    has_only_the_table = first_attrs.unigrams.empty();
    if (has_only_the_table) table = std::make_shared<AliasTable>(first_attrs.range_max, reader);
    Load(first_attrs);
  }

  void ReleaseTables() override { table = nullptr; }
  bool Disposable() const override { return !seeded(); }

  const Attrs& first_attrs;  // Only for Start and Restore.
  Digest key;
  std::shared_ptr<const AliasTable> table;
  bool has_only_the_table = false;
};

Status Run(const Attrs& attrs, const Args& args, State& state) {
  state.Load(attrs);
  return sampling::Sample(*state.table, state.stream(), sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_FIXED_UNIGRAM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::fixed_unigram_candidate_sampler
