# Ops that move elements about, or make new tensors.
shared:
  op: &op
    kernel: false
    types:
      T: [bool, IntegerDataType, FloatingDataType, bfloat16]
  axis_in_range: &axis_in_range -len(dims) <= axis < len(dims)

ops:
  Concat:
    <<: *op
    inputs: {inputs: N * T}
    attrs: {N: {type: int, min: 1}, axis: int}
    let: {dims: "inputs[0].shape", a: axis % len(dims)}
    require:
      axis_in_range: *axis_in_range
      same_rank: all(len(x.shape) == len(dims) for x in inputs)
      others_agree: all(x.shape[:a] + x.shape[a + 1:] == dims[:a] + dims[a + 1:] for x in inputs)
    outputs: {concat_result: "T[*dims[:a], sum(x.shape[a] for x in inputs), *dims[a + 1:]]"}

  Split:
    <<: *op
    inputs: {input: "T[*dims]", split: "optional int64[_]"}
    attrs: {axis: int = 0, num_outputs: {type: optional int, min: 1}}
    let:
      a: axis % len(dims)
      each: -(-dims[a] // num_outputs)
      sizes: "[each] * (num_outputs - 1) + [dims[a] - each * (num_outputs - 1)] if split is None else split"
    require:
      axis_in_range: *axis_in_range
      split_or_num_outputs: (split is None) != (num_outputs is None)
      sizes_fit: sum(sizes) == dims[a] and min(sizes) >= 0
    outputs:
      outputs: {type: "T[*dims[:a], size, *dims[a + 1:]]", for: size in sizes}

  Slice:
    <<: *op
    inputs:
      data: T[*dims]
      starts: int64[n]
      ends: int64[n]
      axes: optional int64[n]
      steps: optional int64[n]
    let:
      cut: list(range(n)) if axes is None else [axis % len(dims) for axis in axes]
      strides: "[1] * n if steps is None else steps"
      lengths: >-
        [len(range(dims[axis])[max(start, -dims[axis]):end:step])
         for axis, start, end, step in zip(cut, starts, ends, strides)]
    require:
      axes_in_range: n <= len(dims) and (axes is None or all(-len(dims) <= a < len(dims) for a in axes))
      axes_differ: all(axis not in cut[:i] for i, axis in enumerate(cut))
      steps_move: 0 not in strides
    outputs:
      output: >-
        T[*[sum(length for axis, length in zip(cut, lengths) if axis == i) if i in cut else size
            for i, size in enumerate(dims)]]

  Pad:
    <<: *op
    inputs:
      data: T[*dims]
      pads: int64[_]
      constant_value: optional T[]
      axes: optional Index[_]
    attrs:
      mode: enum[constant, reflect, edge, wrap] = constant
      Index: type[int32, int64] = int64
    let:
      padded: list(range(len(dims))) if axes is None else [axis % len(dims) for axis in axes]
    require:
      axes_in_range: axes is None or all(-len(dims) <= axis < len(dims) for axis in axes)
      two_for_each_axis: len(pads) == 2 * len(padded)
    outputs:
      output: >-
        T[*[size + sum(pads[k] + pads[k + len(padded)] for k, axis in enumerate(padded) if axis == i)
            for i, size in enumerate(dims)]]

  Tile:
    <<: *op
    inputs: {input: "T[*dims]", repeats: "int64[len(dims)]"}
    require: {not_negative: all(repeats >= 0)}
    outputs: {output: "T[*[size * times for size, times in zip(dims, repeats)]]"}

  Expand:
    <<: *op
    inputs: {input: "T[*dims]", shape: "shape[*wanted]"}
    outputs: {output: "T[*broadcast(dims, wanted)]"}

  Reshape:
    <<: *op
    inputs: {data: "T[*dims]", shape: "int64[_]"}
    attrs: {allowzero: int = 0}
    let:
      stated: "[dims[i] if size == 0 and not allowzero else size for i, size in enumerate(shape)]"
      result: "[prod(dims) // -prod(stated) if size == -1 else size for size in stated]"
    require:
      one_free_size: all(size >= -1 for size in shape) and sum(size == -1 for size in shape) <= 1
      same_elements: prod(result) == prod(dims)
    outputs: {reshaped: "T[*result]"}

  Transpose:
    <<: *op
    inputs: {data: "T[*dims]"}
    attrs: {perm: "optional list[int]"}
    require: {is_permutation: perm is None or sorted(perm) == list(range(len(dims)))}
    outputs: {transposed: "T[*(dims[::-1] if perm is None else [dims[axis] for axis in perm])]"}

  Squeeze:
    <<: *op
    inputs: {data: "T[*dims]", axes: "optional int64[_]"}
    require:
      axes_of_size_1: axes is None or all(dims[axis] == 1 for axis in axes)
    outputs:
      squeezed: >-
        T[*[size for i, size in enumerate(dims)
            if (size != 1 if axes is None else i not in axes and i - len(dims) not in axes)]]

  Unsqueeze:
    <<: *op
    inputs: {data: "T[*dims]", axes: "int64[n]"}
    let: {rank: len(dims) + n, new: "[axis % rank for axis in axes]"}
    require:
      axes_in_range: all(-rank <= axes < rank)
      axes_differ: all(axis not in new[:i] for i, axis in enumerate(new))
    outputs:
      expanded: T[*[1 if i in new else dims[i - sum(axis < i for axis in new)] for i in range(rank)]]

  Flatten:
    <<: *op
    inputs: {input: "T[*dims]"}
    attrs: {axis: int = 1}
    require: {axis_in_range: -len(dims) <= axis <= len(dims)}
    outputs: {output: "T[prod(dims[:axis]), prod(dims[axis:])]"}

  DepthToSpace:
    <<: *op
    inputs: {input: "T[batch, channels, height, width]"}
    attrs: &blocks
      blocksize: {type: int, min: 1}
      mode: enum[DCR, CRD] = DCR
    require: {whole_blocks: channels % (blocksize * blocksize) == 0}
    outputs:
      output: T[batch, channels // (blocksize * blocksize), height * blocksize, width * blocksize]

  SpaceToDepth:
    <<: *op
    inputs: {input: "T[batch, channels, height, width]"}
    attrs: *blocks
    require: {whole_blocks: height % blocksize == width % blocksize == 0}
    outputs:
      output: T[batch, channels * blocksize * blocksize, height // blocksize, width // blocksize]

  CenterCropPad:
    <<: *op
    inputs: {input_data: "T[*dims]", shape: "shape[*wanted]"}
    attrs: {axes: "optional list[int]"}
    let:
      changed: list(range(len(dims))) if axes is None else [axis % len(dims) for axis in axes]
    require: {one_for_each_axis: len(wanted) == len(changed)}
    outputs:
      output_data: >-
        T[*[sum(new for axis, new in zip(changed, wanted) if axis == i) if i in changed else size
            for i, size in enumerate(dims)]]

  Trilu:
    <<: *op
    inputs: {input: "T[*batch, rows, columns]", k: "optional int64[] = 0"}
    attrs: {upper: int = 1}
    outputs: {output: "T[*batch, rows, columns]"}

  ReverseSequence:
    <<: *op
    inputs: {input: "T[*dims]", sequence_lens: "int64[dims[batch_axis]]"}
    attrs: {batch_axis: "int[0, 1] = 1", time_axis: "int[0, 1] = 0"}
    require: {lengths_fit: "all(0 <= sequence_lens <= dims[time_axis])"}
    outputs: {Y: "T[*dims]"}

  Shape:
    <<: *op
    inputs: {data: "T[*dims]"}
    attrs: {start: int = 0, end: optional int}
    outputs: {shape: "int64[len(dims[start:end])]"}

  Size:
    <<: *op
    inputs: {data: T}
    outputs: {size: "int64[]"}

  Range:
    kernel: false
    types:
      T: [int16, int32, int64, float16, bfloat16, float32, float64]
    inputs: {start: "T[]", limit: "T[]", delta: "T[]"}
    attrs: {stash_type: int = 1}
    require: {moves: delta != 0}
    outputs: {output: "T[max(ceil((limit - start) / delta), 0)]"}

  Where:
    <<: *op
    inputs: {condition: bool, X: T, Y: T}
    outputs: {output: "T[*broadcast(condition.shape, X.shape, Y.shape)]"}
