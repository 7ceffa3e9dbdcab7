# Detection and resampling.
shared:
  op: &op
    kernel: false
    types: {T: [float16, float32, float64]}

ops:
  NonMaxSuppression:
    kernel: false
    inputs:
      boxes: float32[batch, n, 4]
      scores: float32[batch, classes, n]
      # ONNX takes each of these as a scalar, or as a vector of one.
      max_output_boxes_per_class: optional int64
      iou_threshold: optional float32
      score_threshold: optional float32
    attrs: {center_point_box: int = 0}
    let: {most: "max_output_boxes_per_class[0] if max_output_boxes_per_class else 0"}
    require: {is_fraction: "iou_threshold is None or 0 <= iou_threshold[0] <= 1"}
    bounded: {kept: "batch * classes * min(n, max(most, 0))"}
    outputs: {selected_indices: "int64[kept, 3]"}

  RoiAlign:
    <<: *op
    inputs:
      X: T[batch, channels, _, _]
      rois: T[n, 4]
      batch_indices: int64[n]
    attrs:
      coordinate_transformation_mode: enum[half_pixel, output_half_pixel] = half_pixel
      mode: enum[avg, max] = avg
      output_height: {type: int = 1, min: 1}
      output_width: {type: int = 1, min: 1}
      sampling_ratio: {type: int = 0, min: 0}
      spatial_scale: float = 1
    require: {images_exist: all(0 <= batch_indices < batch)}
    outputs: {Y: "T[n, channels, output_height, output_width]"}

  GridSample:
    <<: *op
    inputs: {X: "T[batch, channels, *space]", grid: "T[batch, *points, len(space)]"}
    attrs:
      align_corners: int = 0
      mode: enum[linear, nearest, cubic] = linear
      padding_mode: enum[zeros, border, reflection] = zeros
    outputs: {Y: "T[batch, channels, *points]"}

  AffineGrid:
    <<: *op
    inputs: {theta: "T[batch, len(space), len(space) + 1]", size: "shape[batch, _, *space]"}
    attrs: {align_corners: int = 0}
    outputs: {grid: "T[batch, *space, len(space)]"}

  Resize:
    <<: *op
    inputs:
      X: T[*dims]
      roi: optional T[_]
      scales: optional float32[_]
      sizes: optional int64[_]
    attrs:
      antialias: int = 0
      axes: optional list[int]
      coordinate_transformation_mode: string = half_pixel
      cubic_coeff_a: float = -0.75
      exclude_outside: int = 0
      extrapolation_value: float = 0
      keep_aspect_ratio_policy: enum[stretch, not_larger, not_smaller] = stretch
      mode: enum[nearest, linear, cubic] = nearest
      nearest_mode: string = round_prefer_floor
    let:
      changed: list(range(len(dims))) if axes is None else [axis % len(dims) for axis in axes]
      ratios: "[size / dims[axis] for axis, size in zip(changed, sizes)]"
      ratio: min(ratios) if keep_aspect_ratio_policy == "not_larger" else max(ratios)
      resized: >-
        [floor(dims[axis] * scale) for axis, scale in zip(changed, scales)] if scales
        else sizes if keep_aspect_ratio_policy == "stretch"
        else [floor(ratio * dims[axis] + 0.5) for axis in changed]
    require:
      scales_or_sizes: (not scales) != (not sizes)
      one_for_each_axis: (len(scales) if scales else len(sizes)) == len(changed)
    outputs:
      Y: >-
        T[*[sum(new for axis, new in zip(changed, resized) if axis == i) if i in changed else size
            for i, size in enumerate(dims)]]
