schema: 1

shared:
  types: &types
    T: [int8, int16, int32, int64, uint8, uint16, string]
  attrs: &attrs
    set_operation:
      type: enum[a-b, b-a, intersection, union]
      doc: The operation, in any letter case.
      ge: {default: ""}
    validate_indices: &validate_indices
      type: bool = true
      doc: >-
        Refuse sparse indices that do not strictly increase. When false, any order gives the result
        of sorted input. A coordinate out of range is always refused.
  dense1: &dense1
    type: T[*group, width1]
    doc: The first operand. Every element counts, padding included.
    ge: {name: x1}
  indices2: &indices2
    type: int64[nnz2, len(group) + 1]
    doc: The coordinates of the second operand's values.
    ge: {name: x2_indices}
  values2: &values2
    type: T[nnz2]
    doc: Its values.
    ge: {name: x2_values}
  shape2: &shape2
    type: shape[*group, _]
    doc: Its dense shape. Only the last entry may differ from the first operand's.
    ge: {name: x2_shape}
  outputs: &outputs
    result_indices:
      type: int64[count, len(group) + 1]
      doc: For each value, its group's coordinates followed by 0, 1, 2 and so on.
      ge: {name: y_indices}
    result_values:
      type: T[count]
      doc: Each group's result, ascending. Strings compare as unsigned bytes.
      ge: {name: y_values}
    result_shape:
      type: int64[len(group) + 1]
      doc: The leading dimensions, then the size of the largest result.
      ge: {name: y_shape}
  require: &require
    rank_at_least_2: len(group) >= 1

ops:
  DenseToDenseSetOperation:
    doc: |-
      Combines the rows of two dense tensors as sets, and returns a sparse tensor.

      A row, or group, is one choice of all coordinates but the last. Sets compare values, not
      positions.
    builtin: same_prototype
    types: *types
    inputs:
      set1: *dense1
      set2:
        type: T[*group, width2]
        doc: The second operand.
        ge: {name: x2}
    attrs: *attrs
    bounded:
      count: >-
        prod(group) * (width1 if set_operation == "a-b" else width2 if set_operation == "b-a"
        else min(width1, width2) if set_operation == "intersection" else width1 + width2)
    outputs: *outputs
    require: *require

  DenseToSparseSetOperation:
    doc: |-
      Combines the rows of a dense and a sparse tensor as sets, and returns a sparse tensor.

      A row, or group, is one choice of all coordinates but the last. Sets compare values, not
      positions.
    builtin: same_prototype
    types: *types
    inputs:
      set1: *dense1
      set2_indices: *indices2
      set2_values: *values2
      set2_shape: *shape2
    attrs: *attrs
    bounded:
      count: >-
        prod(group) * width1 if set_operation == "a-b" else nnz2 if set_operation == "b-a"
        else min(prod(group) * width1, nnz2) if set_operation == "intersection"
        else prod(group) * width1 + nnz2
    outputs: *outputs
    require: *require

  SparseToSparseSetOperation:
    doc: |-
      Combines the rows of two sparse tensors as sets, and returns a sparse tensor.

      A row, or group, is one choice of all coordinates but the last. Sets compare values, not
      positions.
    builtin: same_prototype
    types: *types
    inputs:
      set1_indices:
        type: int64[nnz1, len(group) + 1]
        doc: The coordinates of the first operand's values.
        ge: {name: x1_indices}
      set1_values:
        type: T[nnz1]
        doc: Its values.
        ge: {name: x1_values}
      set1_shape:
        type: shape[*group, _]
        doc: Its dense shape.
        ge: {name: x1_shape}
      set2_indices: *indices2
      set2_values: *values2
      set2_shape: *shape2
    attrs: *attrs
    bounded:
      count: >-
        nnz1 if set_operation == "a-b" else nnz2 if set_operation == "b-a"
        else min(nnz1, nnz2) if set_operation == "intersection" else nnz1 + nnz2
    outputs: *outputs
    require: *require

  SetSize:
    doc: |-
      Counts the distinct values in each row of a sparse tensor.

      Sets compare values, not positions.
    builtin: same_prototype
    types: *types
    inputs:
      set_indices:
        type: int64[nnz, len(group) + 1]
        doc: The coordinates of the values.
      set_values:
        type: T[nnz]
        doc: The values.
      set_shape:
        type: shape[*group, _]
        doc: The dense shape.
    attrs:
      validate_indices: *validate_indices
    outputs:
      size:
        type: int32[*group]
        doc: The count for each row, 0 where it has no value.
    require: *require
