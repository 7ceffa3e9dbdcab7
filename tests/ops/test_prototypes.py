"""The generated prototypes and op info, against the vendor's."""

import json
import re

import pytest
from opwright.codegen.names import snake_case

from helpers import ROOT

SEEDS = ".ATTR(seed,Int,0).ATTR(seed2,Int,0)"
SIZES = ".REQUIRED_ATTR(num_true,Int).REQUIRED_ATTR(num_sampled,Int).REQUIRED_ATTR(unique,Bool)"
VALUES = "DT_INT8,DT_INT16,DT_INT32,DT_INT64,DT_UINT8,DT_UINT16,DT_STRING"


def ports(macro, **dtypes):
    return "".join(f".{macro}({name},TensorType({{{dtype}}}))" for name, dtype in dtypes.items())


def sparse(macro, prefix):
    return ports(
        macro,
        **{
            f"{prefix}_indices": "DT_INT64",
            f"{prefix}_values": VALUES,
            f"{prefix}_shape": "DT_INT64",
        },
    )


SAMPLER = ports("INPUT", true_classes="DT_INT64") + ports(
    "OUTPUT",
    sampled_candidates="DT_INT64",
    true_expected_count="DT_FLOAT",
    sampled_expected_count="DT_FLOAT",
)
SET_RESULT = (
    sparse("OUTPUT", "y") + '.ATTR(set_operation,String,"").ATTR(validate_indices,Bool,true)'
)
CLAUSES = {
    **{
        f"{kind}CandidateSampler": f"{SAMPLER}{SIZES}.REQUIRED_ATTR(range_max,Int){SEEDS}"
        for kind in ("Uniform", "LogUniform", "LearnedUnigram", "ThreadUnsafeUnigram")
    },
    "AllCandidateSampler": SAMPLER + SIZES + SEEDS,
    "FixedUnigramCandidateSampler": SAMPLER
    + ".ATTR(num_true,Int,0).ATTR(num_sampled,Int,0).ATTR(unique,Bool,false).ATTR(range_max,Int,0)"
    + '.ATTR(vocab_file,String,"").ATTR(distortion,Float,1.0).ATTR(num_reserved_ids,Int,0)'
    + f".ATTR(num_shards,Int,1).ATTR(shard,Int,0).REQUIRED_ATTR(unigrams,ListFloat){SEEDS}",
    "ComputeAccidentalHits": ports("INPUT", true_classes="DT_INT64", sampled_candidates="DT_INT64")
    + ports("OUTPUT", indices="DT_INT32", ids="DT_INT64", weights="DT_FLOAT")
    + f".REQUIRED_ATTR(num_true,Int){SEEDS}",
    "DenseToDenseSetOperation": ports("INPUT", x1=VALUES, x2=VALUES) + SET_RESULT,
    "DenseToSparseSetOperation": ports("INPUT", x1=VALUES) + sparse("INPUT", "x2") + SET_RESULT,
    "SparseToSparseSetOperation": sparse("INPUT", "x1") + sparse("INPUT", "x2") + SET_RESULT,
    "SetSize": sparse("INPUT", "set")
    + ports("OUTPUT", size="DT_INT32")
    + ".ATTR(validate_indices,Bool,true)",
}


@pytest.mark.parametrize("op", CLAUSES)
def test_the_prototype_is_the_vendors(op):
    header = re.sub(r"\s", "", (ROOT / "op_proto" / f"{snake_case(op)}.h").read_text())
    assert f"REG_OP({op}){CLAUSES[op]}.OP_END_FACTORY_REG({op})}}" in header


def test_op_info():
    info = json.loads((ROOT / "op_proto" / "cust_aicpu_kernel.json").read_text())
    kinds = {
        op: info[op]["opInfo"]["subTypeOfInferShape"]
        for op in (
            "AllCandidateSampler",
            "SetSize",
            "ComputeAccidentalHits",
            "DenseToDenseSetOperation",
        )
    }
    assert list(kinds.values()) == ["1", "2", "3", "3"]
    assert all(
        isinstance(value, str)
        for op in info.values()
        for group in op.values()
        for value in group.values()
    )
    assert info["SetSize"]["input1"]["type"] == VALUES
    assert info["DenseToDenseSetOperation"]["input0"]["name"] == "x1"
    assert "DT_STRING" not in json.dumps(info["DenseToDenseSetOperation"])
