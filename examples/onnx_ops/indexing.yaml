# Ops that read or write by index, and those whose results depend on the data.
shared:
  types: &types
    T: &numbers [IntegerDataType, FloatingDataType, bfloat16]
    Index: [int32, int64]
  op: &op {kernel: false, types: *types}
  axis_in_range: &axis_in_range -len(dims) <= axis < len(dims)
  indices_in_range: &indices_in_range all(-dims[axis] <= indices < dims[axis])
  reduction: &reduction enum[none, add, mul, max, min, mean] = none

ops:
  Gather:
    <<: *op
    inputs: {data: "T[*dims]", indices: "Index[*picked]"}
    attrs: {axis: int = 0}
    let: {a: axis % len(dims)}
    require: {axis_in_range: *axis_in_range, indices_in_range: *indices_in_range}
    outputs: {output: "T[*dims[:a], *picked, *dims[a + 1:]]"}

  GatherElements:
    <<: *op
    inputs: {data: "T[*dims]", indices: "Index[*picked]"}
    attrs: {axis: int = 0}
    require: &elements
      axis_in_range: *axis_in_range
      same_rank: len(picked) == len(dims)
      others_fit: all(i == axis % len(dims) or picked[i] <= size for i, size in enumerate(dims))
      indices_in_range: *indices_in_range
    outputs: {output: "T[*picked]"}

  ScatterElements:
    <<: *op
    inputs: {data: "T[*dims]", indices: "Index[*picked]", updates: "T[*picked]"}
    attrs: {axis: int = 0, reduction: *reduction}
    require: *elements
    outputs: {output: "T[*dims]"}

  GatherND:
    <<: *op
    inputs: {data: "T[*dims]", indices: "Index[*picked, depth]"}
    attrs: {batch_dims: {type: int = 0, min: 0}}
    require:
      batches_agree: batch_dims <= len(picked) and picked[:batch_dims] == dims[:batch_dims]
      depth_fits: batch_dims + depth <= len(dims)
      indices_in_range: >-
        all(-dims[batch_dims + i % depth] <= index < dims[batch_dims + i % depth]
            for i, index in enumerate(indices))
    outputs: {output: "T[*picked, *dims[batch_dims + depth:]]"}

  ScatterND:
    <<: *op
    inputs: {data: "T[*dims]", indices: "Index[*picked, depth]", updates: T}
    attrs: {reduction: *reduction}
    require:
      depth_fits: depth <= len(dims)
      a_slice_for_each_index: updates.shape == picked + dims[depth:]
    outputs: {output: "T[*dims]"}

  OneHot:
    kernel: false
    types: {T: *numbers, Index: &counts [int32, int64, float32], Depth: *counts}
    inputs: {indices: "Index[*dims]", depth: Depth, values: "T[2]"}
    attrs: {axis: int = -1}
    let: {a: axis % (len(dims) + 1)}
    require:
      axis_in_range: -len(dims) - 1 <= axis <= len(dims)
      one_depth: len(depth) == 1
    outputs: {output: "T[*dims[:a], floor(depth[0]), *dims[a:]]"}

  TopK:
    kernel: false
    types: {T: *numbers}
    inputs: {X: "T[*dims]", K: "int64[1]"}
    attrs: {axis: int = -1, largest: int = 1, sorted: int = 1}
    let: {a: axis % len(dims), kept: "[*dims[:a], K[0], *dims[a + 1:]]"}
    require:
      axis_in_range: *axis_in_range
      k_fits: 0 <= K[0] <= dims[axis]
    outputs: {Values: "T[*kept]", Indices: "int64[*kept]"}

  NonZero:
    kernel: false
    types: {T: [bool, int32, int64, float32]}
    inputs: {X: "T[*dims]"}
    bounded: {found: prod(dims)}
    outputs: {Y: "int64[len(dims), found]"}

  Unique:
    kernel: false
    types: {T: *numbers}
    inputs: {X: "T[*dims]"}
    attrs: {axis: optional int, sorted: int = 1}
    let: &flat_without_an_axis
      seen: "[prod(dims)] if axis is None else dims"
      a: 0 if axis is None else axis % len(dims)
    require: &optional_axis
      axis_in_range: axis is None or -len(dims) <= axis < len(dims)
    bounded: {distinct: "seen[a]"}
    outputs:
      Y: T[*seen[:a], distinct, *seen[a + 1:]]
      indices: int64[distinct]
      inverse_indices: int64[seen[a]]
      counts: int64[distinct]

  Compress:
    kernel: false
    types: {T: *numbers}
    inputs: {input: "T[*dims]", condition: "bool[n]"}
    attrs: {axis: optional int}
    let: *flat_without_an_axis
    require: *optional_axis
    bounded: {kept: "min(n, seen[a])"}
    outputs: {output: "T[*seen[:a], kept, *seen[a + 1:]]"}
