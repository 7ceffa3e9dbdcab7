"""From existing declarations to the model: REG_OP headers, TensorFlow's OpList, msopgen's JSON."""
