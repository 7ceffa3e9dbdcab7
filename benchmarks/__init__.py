"""Ratios against TensorFlow and against the machine's own limits, measured in one run."""
