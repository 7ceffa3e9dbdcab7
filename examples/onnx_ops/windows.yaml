# Ops that slide a window over any number of spatial axes.
shared:
  op: &op
    kernel: false
    types: {T: [int8, uint8, float16, float32, float64]}
  attrs: &attrs
    auto_pad: enum[NOTSET, SAME_UPPER, SAME_LOWER, VALID] = NOTSET
    dilations: list[int] = []
    pads: list[int] = []
    strides: list[int] = []
  # Each op says what `window` is.
  geometry: &geometry
    steps: strides or [1] * len(space)
    spans: "[(size - 1) * gap + 1 for size, gap in zip(window, dilations or [1] * len(space))]"
    before: pads[:len(space)] or [0] * len(space)
    after: pads[len(space):] or [0] * len(space)
    same: auto_pad in ("SAME_UPPER", "SAME_LOWER")
  require: &require
    one_for_each_axis: len(window) == len(steps) == len(spans) == len(before) == len(after) == len(space)
    positive: all(number > 0 for number in window + strides + dilations)

ops:
  Conv:
    <<: *op
    inputs:
      X: T[batch, channels, *space]
      W: T[filters, channels // group, *window]
      B: optional T[filters]
    attrs:
      <<: *attrs
      group: {type: int = 1, min: 1}
      kernel_shape: optional list[int]
    let: *geometry
    require:
      <<: *require
      whole_groups: channels % group == filters % group == 0
      window_as_stated: kernel_shape is None or kernel_shape == window
    outputs:
      Y: >-
        T[batch, filters,
          *[-(-size // step) if same else (size + low + high - span) // step + 1
            for size, step, span, low, high in zip(space, steps, spans, before, after)]]

  ConvTranspose:
    <<: *op
    inputs:
      X: T[batch, channels, *space]
      W: T[channels, filters, *window]
      B: optional T[filters * group]
    attrs:
      <<: *attrs
      group: {type: int = 1, min: 1}
      kernel_shape: optional list[int]
      output_padding: list[int] = []
      output_shape: list[int] = []
    let:
      <<: *geometry
      extra: output_padding or [0] * len(space)
    require: *require
    outputs:
      Y: >-
        T[batch, filters * group,
          *(output_shape or
            [size * step if same else step * (size - 1) + more + span - low - high
             for size, step, span, low, high, more in zip(space, steps, spans, before, after, extra)])]

  AveragePool: &pool
    <<: *op
    inputs: {X: "T[batch, channels, *space]"}
    attrs:
      <<: &pool_attrs
        <<: *attrs
        kernel_shape: list[int]
        ceil_mode: int[0, 1] = 0
      count_include_pad: int = 0
    let:
      <<: [{window: kernel_shape}, *geometry]
      # With ceil_mode, a last window that would start in the padding is dropped.
      pooled: >-
        [-(-size // step) if same
         else min(-((span - size - low - high) // step), (size + low - 1) // step) + 1 if ceil_mode
         else (size + low + high - span) // step + 1
         for size, step, span, low, high in zip(space, steps, spans, before, after)]
    require: *require
    outputs: {Y: "T[batch, channels, *pooled]"}

  LpPool:
    <<: *pool
    attrs: {<<: *pool_attrs, p: int = 2}

  MaxPool:
    <<: *pool
    attrs: {<<: *pool_attrs, storage_order: int = 0}
    outputs: {Y: "T[batch, channels, *pooled]", Indices: "int64[batch, channels, *pooled]"}

  GlobalAveragePool: &global
    <<: *op
    inputs: {X: "T[batch, channels, *space]"}
    outputs: {Y: "T[batch, channels, *[1] * len(space)]"}
  GlobalMaxPool: *global

  Col2Im:
    <<: *op
    inputs:
      input: T[batch, values, blocks]
      image_shape: shape[*space]
      block_shape: shape[*window]
    attrs: *attrs
    let: *geometry
    require:
      <<: *require
      whole_channels: values % prod(window) == 0
      one_column_for_each_block: >-
        blocks == prod((size + low + high - span) // step + 1
                       for size, step, span, low, high in zip(space, steps, spans, before, after))
    outputs: {output: "T[batch, values // prod(window), *space]"}
