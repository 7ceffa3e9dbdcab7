"""Layer normalisation over the last axis, with an optional scale and an optional shift."""

import numpy as np

DECLARATION = """
inputs:
  x: float32[*batch, n]
  gamma: optional float32[n]
  beta: optional float32[n]
attrs: {epsilon: float = 0.00001}
require:
  rows_not_empty: n > 0
  epsilon_is_small: 0 < epsilon <= 1
outputs: {y: "float32[*batch, n]"}
"""
INCLUDES = ["<cmath>"]
KERNEL = """
double Variance(const float* x, int64_t n, double mean) {
  double squares = 0;
  for (int64_t i = 0; i < n; ++i) squares += (x[i] - mean) * (x[i] - mean);
  return squares / n;
}

Status Run(const Attrs& attrs, const Args& args) {
  const int64_t n = args.n;
  const float* gamma = args.gamma ? args.gamma->data() : nullptr;
  const float* beta = args.beta ? args.beta->data() : nullptr;
  for (int64_t row = 0; row < args.x.size() / n; ++row) {
    const float* x = args.x.data() + row * n;
    double sum = 0;
    for (int64_t i = 0; i < n; ++i) sum += x[i];
    const double mean = sum / n;
    const double deviation = std::sqrt(Variance(x, n, mean) + attrs.epsilon);
    for (int64_t i = 0; i < n; ++i) {
      double value = (x[i] - mean) / deviation;
      if (gamma != nullptr) value *= gamma[i];
      if (beta != nullptr) value += beta[i];
      args.y[row * n + i] = static_cast<float>(value);
    }
  }
  return Ok();
}
"""


def reference(x, gamma, beta, epsilon):
    def mean(values):
        return np.cumsum(values, -1)[..., -1:] / x.shape[-1]

    with np.errstate(all="ignore"):
        wide = x.astype(np.float64)
        centred = wide - mean(wide)
        y = centred / np.sqrt(mean(centred * centred) + float(np.float32(epsilon)))
        if gamma is not None:
            y = y * gamma
        if beta is not None:
            y = y + beta
        return y.astype(np.float32)


BUGS = {
    "LayerNormVarianceCancels": (
        "takes the variance as E[x^2] - E[x]^2 with float squares, which cancels",
        "squares += (x[i] - mean) * (x[i] - mean);\n  return squares / n;",
        "squares += x[i] * x[i];\n  return std::fmax(squares / n - mean * mean, 0.0);",
    ),
    "LayerNormEpsilonOutsideRoot": (
        "adds epsilon to the deviation and not to the variance",
        "std::sqrt(Variance(x, n, mean) + attrs.epsilon)",
        "std::sqrt(Variance(x, n, mean)) + attrs.epsilon",
    ),
    "LayerNormBetaTiedToGamma": (
        "assumes that gamma and beta are given together or not at all",
        "if (beta != nullptr) value += beta[i];",
        "if (gamma != nullptr) value += beta[i];",
    ),
}
