# An op for each kind of port, attribute and gradient.
schema: 1
name: zoo
shared:
  affine: &affine
    types: {T: [float32, float64, bfloat16]}
    attrs: {gain: float = 2}
  rows: &rows
    types: {T: [float32, float64]}
ops:
  # gain * x * scale + shift, by column.
  Affine:
    <<: *affine
    inputs: {x: "T[*rows, n]", scale: "optional T[n]", shift: "optional T[] = 1"}
    outputs: {y: "T[*rows, n]"}
    gradient: AffineGrad
  AffineGrad:
    <<: *affine
    attrs: {gain: float = 7}
    inputs: {grad_y: "T[*rows, n]", x: "T[*rows, n]", scale: "optional T[n]"}
    outputs: {grad_x: "T[*rows, n]", grad_scale: "T[n]"}

  Product:
    types: {T: [float64, complex128]}
    inputs: {a: "T[n]", b: "T[n]"}
    outputs: {y: "T[n]"}
    gradient: ProductGrad
  ProductGrad:
    types: {T: [float64, complex128]}
    inputs: {grad_y: "T[n]", a: "T[n]", b: "T[n]"}
    outputs: {grad_a: "T[n]", grad_b: "T[n]"}

  Largest:
    <<: *rows
    onnx_name: TopK
    inputs: {x: "T[*dims]", k: "int64[1]"}
    attrs: {axis: int = 0, largest: bool = false}
    require:
      axis_in_range: -len(dims) <= axis < len(dims)
      k_fits: 0 <= k[0] <= dims[axis]
    let: {a: axis % len(dims)}
    outputs:
      values: T[*dims[:a], k[0], *dims[a + 1:]]
      indices: int64[*dims[:a], k[0], *dims[a + 1:]]

  # The first k rows, and the sum of the first column.
  Head:
    <<: *rows
    inputs: {x: "T[n, m]", k: "int32[]"}
    require: {k_fits: 0 <= k, has_columns: m > 0}
    outputs: {y: "T[min(n, k), m]", total: "T[]"}
    gradient: HeadGrad
  HeadGrad:
    <<: *rows
    inputs: {grad_y: "T[k, m]", x_shape: "shape[n, m]"}
    require: {k_fits: k <= n}
    outputs: {grad_x: "T[n, m]"}

  Above:
    <<: *rows
    inputs: {x: "T[n]", threshold: "optional T[] = 0"}
    bounded: {kept: n}
    outputs: {y: "T[kept]", places: "int64[kept]"}
    gradient: AboveGrad
  AboveGrad:
    <<: *rows
    inputs: {grad_y: "T[kept]", places: "int64[kept]", x_shape: "shape[n]"}
    require: {in_range: all(0 <= places < n)}
    outputs: {grad_x: "T[n]"}

  Join:
    <<: *rows
    inputs: {xs: "N * T[_]", weight: "T[]", extra: "optional int32[]"}
    attrs: {N: {type: int, min: 1}}
    outputs: {y: "T[sum(x.shape[0] for x in xs)]"}
    gradient: JoinGrad
  JoinGrad:
    <<: *rows
    inputs: {grad_y: "T[n]", xs: "N * T[_]", weight: "T[]"}
    attrs: {N: {type: int, min: 1}}
    require: {fits: "n == sum(x.shape[0] for x in xs)"}
    outputs:
      grad_xs: {type: "T[x.shape[0]]", for: x in xs}

  # A list between two other outputs.
  Cut:
    inputs: {x: "float32[n]"}
    attrs: {pieces: {type: int, min: 1}}
    outputs:
      length: int64[]
      parts: {type: "float32[n // pieces]", for: i in range(pieces)}
      rest: float32[n % pieces]

  Ticket:
    stateful: true
    inputs: {x: "float32[n]"}
    outputs: {number: "int64[]"}

  # Its attributes, as numbers. ONNX has an op of this name.
  Hardmax:
    inputs: {x: "T[]"}
    attrs:
      T: type[float32, int32]
      count: int = 5
      third: float = 1
      flag: bool = true
      text: string = default
      data_format: enum[rows, columns] = rows
      kind: type[float16, int64] = float16
      box: shape = [1]
      counts: list[int] = [1]
      reals: list[float] = [1]
      texts: list[string] = [a]
      kinds: list[type[bool, float64]] = [bool]
      maybe: optional int
    outputs: {y: "float64[12]"}
