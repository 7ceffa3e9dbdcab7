schema: 1

shared:
  inputs: &inputs
    true_classes:
      type: int64[batch, num_true]
      doc: >-
        The labels. They are not excluded from the sample, so one may turn up among the negatives;
        ComputeAccidentalHits finds those.
  outputs: &outputs
    sampled_candidates:
      type: int64[num_sampled]
      doc: The sampled ids, in drawing order. One sample serves the whole batch.
    true_expected_count:
      type: float32[batch, num_true]
      doc: How often each label is expected in a sample. With `unique` it is at most 1.
    sampled_expected_count:
      type: float32[num_sampled]
      doc: The same for each sampled id.
  attrs: &attrs
    num_true: &num_true
      type: int
      min: 1
      doc: Labels in each row.
    num_sampled: &num_sampled
      type: int
      min: 1
      doc: Ids to sample.
    unique: &unique
      type: bool
      doc: Draw until there are `num_sampled` distinct ids.
    range_max: &range_max
      type: int
      min: 1
      doc: Ids are in [0, range_max).
    seed: &seed
      type: int = 0
      doc: With `seed2`, selects the random stream. If both are 0 the stream is unpredictable.
    seed2: &seed2
      type: int = 0
      doc: The second half of the seed.
  require: &require
    sample_fits_int32: &sample_fits_int32 num_sampled <= 2147483647
    enough_classes: &enough_classes not unique or num_sampled <= range_max
    labels_in_range: &labels_in_range all(0 <= true_classes < range_max)
  learned_require: &learned_require
    range_fits_int32: &range_fits_int32 range_max <= 2147483647
    sample_fits_int32: *sample_fits_int32
    enough_classes: *enough_classes
    labels_in_range: *labels_in_range

ops:
  AllCandidateSampler:
    doc: Returns every class, 0 to num_sampled - 1, each with an expected count of 1.
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs:
      num_true: *num_true
      num_sampled:
        type: int
        min: 1
        doc: The number of classes.
      unique:
        type: bool
        doc: Has no effect.
      seed: &unused_seed
        type: int = 0
        doc: Has no effect.
      seed2: *unused_seed
    outputs: *outputs
    require:
      sample_fits_int32: *sample_fits_int32
      labels_in_range: all(0 <= true_classes < num_sampled)

  UniformCandidateSampler:
    doc: Draws class ids uniformly from [0, range_max).
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs: *attrs
    outputs: *outputs
    require: *require

  LogUniformCandidateSampler:
    doc: |-
      Draws class ids from a log-uniform (Zipfian) distribution over [0, range_max).

      Id k has probability log((k + 2) / (k + 1)) / log(range_max + 1), which suits classes that are
      sorted by falling frequency.
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs: *attrs
    outputs: *outputs
    require: *require

  StatelessLogUniformCandidateSampler:
    doc: |-
      LogUniformCandidateSampler with its seeds as an input, so that equal calls draw equal samples.

      The result is that of the first call of a LogUniformCandidateSampler with these seeds.
    inputs:
      <<: *inputs
      seed:
        type: int64[2]
        doc: Selects the random stream. Two zeros are seeds like any others.
    attrs:
      num_true: *num_true
      num_sampled: *num_sampled
      unique: *unique
      range_max: *range_max
    outputs: *outputs
    require: *require

  LearnedUnigramCandidateSampler:
    doc: |-
      Draws class ids in proportion to how often they were labels in earlier calls.

      Every id starts with a count of 1. Memory follows the ids seen, not the range.
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs: *attrs
    outputs: *outputs
    require: *learned_require

  ThreadUnsafeUnigramCandidateSampler:
    doc: The same as LearnedUnigramCandidateSampler. Despite TensorFlow's name, it is thread-safe.
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs: *attrs
    outputs: *outputs
    require: *learned_require

  FixedUnigramCandidateSampler:
    doc: |-
      Draws class ids in proportion to given weights.

      Give exactly one of `unigrams` and `vocab_file`. Ids are the reserved ones followed by the
      words. With shards, those are dealt to the shards in turn, and labels and sampled ids are
      positions within this shard. A reserved id, or one of weight 0, has an expected count of 0.
    builtin: same_prototype
    stateful: true
    inputs: *inputs
    attrs:
      num_true:
        <<: *num_true
        ge: {default: 0}
      num_sampled:
        <<: *num_sampled
        ge: {default: 0}
      unique:
        <<: *unique
        ge: {default: false}
      range_max:
        <<: *range_max
        doc: The number of ids in this shard, reserved ones included.
        ge: {default: 0}
      vocab_file:
        type: string = ""
        doc: >-
          A text file with a word and its count on each line. It is read on the host, into
          `unigrams`.
        reader: {function: "opwright.vocabulary:read_unigrams", into: unigrams}
      distortion:
        type: float = 1.0
        doc: Each weight is raised to this power. With 0, even a weight of 0 becomes 1.
      num_reserved_ids:
        type: int = 0
        doc: Ids before the first word, which are never drawn.
      num_shards:
        type: int = 1
        min: 1
        doc: The number of samplers that share the vocabulary.
      shard:
        type: int = 0
        min: 0
        doc: Which of them this is.
      unigrams:
        type: list[float] = []
        doc: The weight of each word.
        ge: {required: true}
      seed: *seed
      seed2: *seed2
    outputs: *outputs
    require:
      range_fits_int32: *range_fits_int32
      sample_fits_int32: *sample_fits_int32
      reserved_ids_in_range: 0 <= num_reserved_ids <= 2147483647
      shard_exists: shard < num_shards
      enough_classes: *enough_classes
      labels_in_range: *labels_in_range

  ComputeAccidentalHits:
    doc: |-
      Finds the sampled ids that are also labels.

      There is one entry for each label and each position of the sample that holds it, in the order
      of the labels and then of the positions.
    builtin: same_prototype
    inputs:
      true_classes:
        type: int64[batch, num_true]
        doc: The labels.
      sampled_candidates:
        type: int64[num_sampled]
        doc: A sampler's ids.
    attrs:
      num_true:
        type: int
        doc: Labels in each row.
      seed: *unused_seed
      seed2: *unused_seed
    bounded:
      hits: batch * num_true * num_sampled
    outputs:
      indices:
        type: int32[hits]
        doc: The row of the label.
      ids:
        type: int64[hits]
        doc: The position in the sample.
      weights:
        type: float32[hits]
        doc: The lowest float32, to add to that logit.
    require:
      sizes_fit_int32: max(batch * num_true, num_sampled) <= 2147483647
