#include "generated/fixed_unigram_candidate_sampler.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>

#include "candidate_sampling/common/alias_table.h"
#include "candidate_sampling/common/count_file.h"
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

AliasTable BuildTable(const Attrs& attrs, Span<float> counts, const std::string& source,
                      const std::string& note) {
  const int64_t size = ShareOf(attrs, attrs.num_reserved_ids + counts.size());
  if (size != attrs.range_max) {
    Fail(InvalidArgument(
        "range_max is ", attrs.range_max, ", but there are ", size, " ids: ", source, " has ",
        counts.size(), " weights, num_reserved_ids adds ", attrs.num_reserved_ids,
        ", and this is shard ", attrs.shard, " of ", attrs.num_shards,
        ". range_max must count the reserved ids, and only the ", "ids of this shard", note));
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

AliasTable BuildFromList(const Attrs& attrs) {
  const auto bad = std::find_if_not(attrs.unigrams.begin(), attrs.unigrams.end(), IsWeight);
  if (bad != attrs.unigrams.end()) {
    Fail(InvalidArgument("unigrams[", bad - attrs.unigrams.begin(), "] is ", *bad,
                         ", but a weight must be finite and not negative"));
  }
  return BuildTable(attrs, attrs.unigrams, "unigrams", "");
}

sampling::CountFile ReadWords(const Attrs& attrs, TextFile& file) {
  sampling::CountFile read = sampling::ReadCounts(file);
  if (!read.may_start_with_labels) return read;
  // One shard's size says too little about the whole file to decide.
  if (attrs.num_shards > 1) {
    Fail(InvalidArgument(file.Label(), " starts with a line that may be a header or a word; ",
                         "remove it, or name its columns"));
  }
  if (attrs.num_reserved_ids + static_cast<int64_t>(read.counts.size()) - 1 == attrs.range_max) {
    read.counts.erase(read.counts.begin());
  }
  return read;
}

AliasTable BuildFromFile(const Attrs& attrs, TextFile& file) {
  const sampling::CountFile read = ReadWords(attrs, file);
  return BuildTable(attrs, read.counts, file.Label(), read.note);
}

std::shared_ptr<const AliasTable> FindTable(const Attrs& attrs, const Digest& unigrams) {
  if (attrs.unigrams.empty() == attrs.vocab_file.empty()) {
    Fail(InvalidArgument("exactly one of unigrams and vocab_file must be given, but ",
                         attrs.unigrams.empty() ? "neither is" : "both are"));
  }
  const auto key = [&](Digest source) {
    source.Add(std::string("alias table")).Add(attrs.range_max).Add(attrs.distortion);
    return source.Add(attrs.num_reserved_ids).Add(attrs.num_shards).Add(attrs.shard);
  };
  if (attrs.vocab_file.empty()) {
    return SharedTable<AliasTable>(key(unigrams), [&] { return BuildFromList(attrs); });
  }
  TextFile file("vocab_file", attrs.vocab_file);
  return SharedTable<AliasTable>(key(file.Version()), [&] { return BuildFromFile(attrs, file); });
}

}  // namespace

struct State : RandomState {
  explicit State(const Attrs& attrs)
      : RandomState(attrs),
        first_attrs(attrs),
        from_file(!attrs.vocab_file.empty()),
        unigrams(Digest().Add(attrs.unigrams)) {}

  void Load(const Attrs& attrs) {
    if (table != nullptr) return;
    std::shared_ptr<const AliasTable> found = FindTable(attrs, unigrams);
    if (attrs.unique && found->drawable() < attrs.num_sampled) {
      Fail(InvalidArgument("num_sampled is ", attrs.num_sampled, " with unique set, but only ",
                           found->drawable(), " of the ", attrs.range_max,
                           " ids can be drawn; the others are reserved or have weight 0"));
    }
    table = std::move(found);
  }

  void Start() override { Load(first_attrs); }

  // A file may have changed or gone by the time that the state is restored, so its table is saved.
  void Save(StateWriter& writer) const override {
    RandomState::Save(writer);
    if (from_file) table->Save(writer);
  }

  void Restore(StateReader& reader) override {
    RandomState::Restore(reader);
    if (from_file) table = std::make_shared<AliasTable>(first_attrs.range_max, reader);
    Load(first_attrs);
  }

  InlinedFile InlineFile() const override {
    if (!from_file) return {};
    TextFile file("vocab_file", first_attrs.vocab_file);
    return {"vocab_file", "unigrams", ReadWords(first_attrs, file).counts};
  }

  void ReleaseTables() override { table = nullptr; }

  const Attrs& first_attrs;  // Gone after Start, in state that function calls share.
  bool from_file;
  Digest unigrams;
  std::shared_ptr<const AliasTable> table;
};

Status Run(const Attrs& attrs, const Args& args, State& state) {
  state.Load(attrs);
  return sampling::Sample(*state.table, state.stream(), sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_FIXED_UNIGRAM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::fixed_unigram_candidate_sampler
