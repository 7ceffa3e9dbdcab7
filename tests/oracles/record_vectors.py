"""Records TensorFlow's samples for the tests that run without it.

cd tests && python -m oracles.record_vectors
"""

import json
import zlib
from pathlib import Path

from .configurations import SAMPLERS, as_we_define_it, sampler_configuration

PATH = Path(__file__).parent.parent / "ops" / "tensorflow_vectors.json"
SEEDS = range(6)


def summarize(result):
    """A checksum of all the ids, and the first few of each output."""
    return [zlib.crc32(result[0].tobytes()), *(part.ravel()[:3].tolist() for part in result)]


def record():
    import tensorflow as tf

    lines = []
    for op in SAMPLERS:
        for seed in SEEDS:
            attrs, batches = sampler_configuration(op, seed)
            results = [getattr(tf.raw_ops, op)(true_classes=labels, **attrs) for labels in batches]
            calls = [summarize(as_we_define_it(result, attrs["unique"])) for result in results]
            lines.append(f'"{op} {seed}": {json.dumps(calls)}')
    PATH.write_text(f'{{\n"tensorflow": "{tf.__version__}",\n' + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
