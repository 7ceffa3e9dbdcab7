# Standard ONNX ops, with their own names for inputs and attributes, as declarations to copy from.
# They have shape rules and no kernels. To implement one, copy it and drop `kernel: false`.
schema: 1
name: onnx_ops
include: [layout.yaml, indexing.yaml, math.yaml, windows.yaml, vision.yaml]
