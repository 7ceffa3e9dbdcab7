# Elementwise ops, reductions, matrix products, normalisations and losses.
shared:
  numbers: &numbers [IntegerDataType, FloatingDataType]
  on_numbers: &on_numbers {kernel: false, types: {T: *numbers}}
  on_floats: &on_floats {kernel: false, types: {T: &floats [float16, bfloat16, float32, float64]}}
  axis_in_range: &axis_in_range -len(dims) <= axis < len(dims)

ops:
  Add: &binary
    <<: *on_numbers
    inputs: {A: T, B: T}
    outputs: {C: "T[*broadcast(A.shape, B.shape)]"}
  Sub: *binary
  Mul: *binary
  Div: *binary
  Less: &comparison
    <<: *binary
    outputs: {C: "bool[*broadcast(A.shape, B.shape)]"}
  Greater: *comparison

  Sum: &variadic
    <<: *on_numbers
    inputs: {data_0: N * T}
    attrs: {N: {type: int, min: 1}}
    outputs: {result: "T[*broadcast(*[x.shape for x in data_0])]"}
  Max: *variadic
  Min: *variadic

  Clip:
    <<: *on_numbers
    inputs: {input: "T[*dims]", min: "optional T[]", max: "optional T[]"}
    outputs: {output: "T[*dims]"}

  ReduceSum: &reduction
    kernel: false
    types: {T: [bool, int32, int64, uint32, uint64, float16, float32, float64]}
    inputs: {data: "T[*dims]", axes: "optional int64[_]"}
    attrs: {keepdims: int = 1, noop_with_empty_axes: int = 0}
    let:
      reduced_axes: >-
        [axis % len(dims) for axis in axes] if axes
        else [] if noop_with_empty_axes else list(range(len(dims)))
    require:
      axes_in_range: all(-len(dims) <= axes < len(dims))
    outputs:
      reduced: >-
        T[*[1 if i in reduced_axes else size
            for i, size in enumerate(dims) if keepdims or i not in reduced_axes]]
  ReduceMean: *reduction
  ReduceMax: *reduction
  ReduceMin: *reduction
  ReduceProd: *reduction
  ReduceL1: *reduction
  ReduceL2: *reduction
  ReduceLogSum: *reduction
  ReduceLogSumExp: *reduction
  ReduceSumSquare: *reduction

  ArgMax: &position
    <<: *on_numbers
    inputs: {data: "T[*dims]"}
    attrs: {axis: int = 0, keepdims: "int[0, 1] = 1", select_last_index: int = 0}
    let: {a: axis % len(dims)}
    require: {axis_in_range: *axis_in_range, not_empty: "dims[axis] > 0"}
    outputs: {reduced: "int64[*dims[:a], *[1] * keepdims, *dims[a + 1:]]"}
  ArgMin: *position

  CumSum:
    kernel: false
    types: {T: *numbers, Index: [int32, int64]}
    inputs: {x: "T[*dims]", axis: "Index[]"}
    attrs: {exclusive: int = 0, reverse: int = 0}
    require: {axis_in_range: *axis_in_range}
    outputs: {y: "T[*dims]"}

  Softmax: &along_an_axis
    <<: *on_floats
    inputs: {input: "T[*dims]"}
    attrs: {axis: int = -1}
    require: {axis_in_range: *axis_in_range}
    outputs: {output: "T[*dims]"}
  Hardmax: *along_an_axis

  MatMul:
    <<: *on_numbers
    inputs: {A: "T[*a, k]", B: "T[*b]"}
    require: {inner_sizes_agree: "len(b) > 0 and b[-2:][0] == k"}
    outputs: {Y: "T[*broadcast(a[:-1], b[:-2]), *a[-1:], *(b[-1:] if len(b) > 1 else [])]"}

  Gemm:
    <<: *on_numbers
    inputs: {A: "T[*dims]", B: "T[_, _]", C: optional T}
    attrs: {alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0}
    let:
      a: dims[:-2] + dims[-2:][::-1] if transA else dims
      b: B.shape[::-1] if transB else B.shape
      result: a[:-1] + b[1:]
    require:
      inner_sizes_agree: a[-1:] == b[:1]
      bias_broadcasts: C is None or broadcast(C.shape, result) == result
    outputs: {Y: "T[*result]"}

  Det:
    <<: *on_floats
    inputs: {X: "T[*batch, n, n]"}
    outputs: {Y: "T[*batch]"}

  LayerNormalization:
    <<: *on_floats
    inputs: {X: "T[*dims]", Scale: T, B: optional T}
    attrs: {axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1}
    let: {statistics: "dims[:axis] + [1] * len(dims[axis:])"}
    require:
      axis_in_range: *axis_in_range
      scale_broadcasts: broadcast(Scale.shape, dims) == dims
    outputs: {Y: "T[*dims]", Mean: "float32[*statistics]", InvStdDev: "float32[*statistics]"}

  InstanceNormalization:
    <<: *on_floats
    inputs: {input: "T[batch, channels, *space]", scale: "T[channels]", B: "T[channels]"}
    attrs: {epsilon: float = 1e-5}
    outputs: {output: "T[batch, channels, *space]"}

  NegativeLogLikelihoodLoss:
    kernel: false
    types: {T: *floats, Index: [int32, int64]}
    inputs:
      input: T[batch, classes, *rest]
      target: Index[batch, *rest]
      weight: optional T[classes]
    attrs:
      ignore_index: optional int
      reduction: enum[none, sum, mean] = mean
    require:
      targets_in_range: all(0 <= label < classes or label == ignore_index for label in target)
    outputs: {loss: "T[*([batch, *rest] if reduction == 'none' else [])]"}

  DFT:
    kernel: false
    types: {T: *floats}
    inputs:
      input: T[*dims, parts]
      dft_length: optional int64[]
      axis: optional int64[] = -2
    attrs: {inverse: int = 0, onesided: int = 0}
    let:
      a: axis % (len(dims) + 1)
      to_real: onesided != 0 and inverse != 0
      length: (2 * (dims[a] - 1) if to_real else dims[a]) if dft_length is None else dft_length
    require:
      real_or_complex: parts in (1, 2)
      axis_in_range: -len(dims) - 1 <= axis < len(dims) and axis != -1
    outputs:
      output: >-
        T[*dims[:a], length // 2 + 1 if onesided and not inverse else length, *dims[a + 1:],
          1 if to_real else 2]
