"""A compiled rule gives what Python gives, or refuses where Python raises.

Each rule is the requirement `expression == want`. It must accept Python's value and refuse any
other, so that an answer of "unknown" cannot pass for the right one.
"""

import ast
import json
import math
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opwright.codegen.loader import load_registry

import opwright as ow
from generator.random_rules import DECLARATION, expression
from opwright.model.evaluation import FAULTS, evaluate

RULES_IN_AN_OP = 20
BIG = 2**63 - 1
# Where Python's integers have no limit, or its lists only that of memory.
PAST_A_LIMIT = {
    "[a + b]": ({"a": BIG, "b": 1}, "overflows"),
    "[a - b]": ({"a": -BIG, "b": 2}, "overflows"),
    "[a * b // b]": ({"a": 2**32, "b": 2**31}, "overflows"),
    "[a // b]": ({"a": -BIG - 1, "b": -1}, "overflows"),
    "[-a]": ({"a": -BIG - 1}, "overflows"),
    "[abs(a)]": ({"a": -BIG - 1}, "overflows"),
    "[sum(xs)]": ({"xs": [BIG, 1]}, "overflows"),
    "[prod(xs)]": ({"xs": [2**32, 2**32]}, "overflows"),
    "[floor(f)]": ({"f": 1e30}, "overflows"),
    "[ceil(f)]": ({"f": math.nan}, "NaN"),
    "[0 + (maybe == a // b)]": ({"b": 0}, "divided by zero"),
    "[a // -1]": ({"a": -BIG - 1}, "overflows"),
    "[a % b]": ({"b": 0}, "divided by zero"),
    "list(range(a))": ({"a": 2**40}, "limit of 1048576 steps"),
    "xs * a": ({"xs": [1], "a": 2**40}, "limit of"),
    "[sum(i * j for i in range(a) for j in range(a))]": ({"a": 10**5}, "limit of"),
    "[sum(all(j >= 0 for j in range(a)) for i in range(a))]": ({"a": 10**5}, "limit of"),
}
AT_THE_EDGE = {
    "[a + b, a // -1, a % b]": {"a": BIG, "b": -BIG - 1},
    "xs[a:b] + xs[b:a:a] + xs[::b]": {"xs": [1, 2, 3], "a": BIG, "b": -BIG - 1},
    "[len(range(a)), range(a)[-1], prod(xs)]": {"a": BIG, "xs": [BIG, BIG, 0]},
    "[0 + (a < f), 0 + (a + 1 > f), floor(a / b)]": {"a": 2**60, "b": 3, "f": 2.0**60},
    "sorted(xs)[::-1]": {"xs": list(range(-300, 300))},
}


def broadcast(a, b):
    pairs = list(zip([1] * (len(b) - len(a)) + a, [1] * (len(a) - len(b)) + b, strict=True))
    if any(x != y and 1 not in (x, y) for x, y in pairs):
        raise ValueError
    return [y if x == 1 else x for x, y in pairs]


class Tensor(list):
    shape = None


def in_python(text, inputs, attrs):
    """None where it raises."""
    t = Tensor(inputs[0].ravel().tolist())
    t.shape = list(inputs[0].shape)
    names = {"t": t, "dims": t.shape, "k": int(inputs[1])} | attrs
    names |= {"more": None if inputs[2] is None else inputs[2].tolist(), "broadcast": broadcast}
    try:
        return eval(text, names | {"prod": math.prod, "floor": math.floor, "ceil": math.ceil})
    except FAULTS:
        return None


def rule_texts(rounds):
    rng, texts = random.Random(rounds), [*PAST_A_LIMIT, *AT_THE_EDGE]
    while len(texts) < 200 * rounds:
        kind = rng.choice("IILLB")
        as_list = {"I": "[{}]", "L": "{}", "B": "[0 + {}]"}[kind]
        text = as_list.format(expression(rng, kind, rng.choice((1, 2, 2, 3))))
        text = ast.unparse(ast.parse(text))
        if len(text) < 400 and text not in texts:
            texts.append(text)
    return texts


def op_of(index):
    return f"Rules{index // RULES_IN_AN_OP}"


def registry_of(texts):
    ops, attrs = {}, DECLARATION["attrs"] | {"which": "int", "want": "list[int]"}
    for index, text in enumerate(texts):
        op = ops.setdefault(op_of(index), DECLARATION | {"attrs": attrs, "require": {}})
        op["require"][f"rule{index}"] = f"which != {index} or ({text}) == want"
    return json.dumps({"schema": 1, "ops": ops}, indent=1)


class Rules:
    def __init__(self, folder, texts):
        self.texts = texts
        (folder / "ops.yaml").write_text(registry_of(texts))
        self.library = ow.load(folder)
        self.typed = [rule for op in load_registry(folder).ops for _, rule in op.require]

    def refusal(self, index, inputs, attrs, want):
        try:
            self.library.infer(op_of(index), inputs, attrs | {"which": index, "want": want})
        except ow.InvalidArgumentError as error:
            return str(error)
        return None

    def holds_in_the_model(self, index, inputs, attrs, want):
        values = dict(zip(DECLARATION["inputs"], inputs, strict=True)) | attrs
        values |= {"dims": list(inputs[0].shape), "which": index, "want": want}
        try:
            return evaluate(self.typed[index], values)
        except FAULTS:
            return None


@pytest.fixture(scope="module")
def rules(tmp_path_factory, request):
    rounds = min(request.config.getoption("--fuzz"), 10)
    return Rules(tmp_path_factory.mktemp("rules"), rule_texts(rounds))


SMALL = st.integers(-4, 5)
LISTS = st.lists(SMALL, max_size=8)
ATTRS = st.fixed_dictionaries(
    {
        "a": SMALL,
        "b": SMALL,
        "xs": LISTS,
        "ys": LISTS,
        "maybe": st.none() | SMALL,
        "f": st.sampled_from([0.0, -0.25, 0.5, 3.0, -7.5]),
        "flag": st.booleans(),
    }
)


@st.composite
def tensors(draw):
    shape = draw(st.lists(st.integers(0, 3), max_size=3))
    values = draw(st.lists(SMALL, min_size=math.prod(shape), max_size=math.prod(shape)))
    more = draw(st.none() | LISTS)
    t, k = np.array(values, np.int64).reshape(shape), np.array(draw(SMALL), np.int64)
    return [t, k, None if more is None else np.array(more, np.int32)]


def hide(rng, array):
    if array is None or rng.random() < 0.3:
        return array
    dims = [None if rng.random() < 0.5 else size for size in array.shape]
    if rng.random() < 0.3:
        return ow.TensorSpec(array.dtype, dims, [size + rng.randrange(3) for size in array.shape])
    return ow.TensorSpec(array.dtype, None if rng.random() < 0.2 else dims)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(inputs=tensors(), attrs=ATTRS, rng=st.randoms(use_true_random=True))
def test_random_rules(rules, inputs, attrs, rng):
    for index, text in enumerate(rules.texts):
        want = in_python(text, inputs, attrs)
        if want is None:
            assert rules.holds_in_the_model(index, inputs, attrs, []) is None, text
            assert re.search(r"\): \w", rules.refusal(index, inputs, attrs, []) or ""), text
            continue
        assert rules.holds_in_the_model(index, inputs, attrs, want), text
        assert rules.refusal(index, inputs, attrs, want) is None, text
        wrong = [*want[:-1], want[-1] + 1] if want else [0]
        assert f"rule{index} failed" in (rules.refusal(index, inputs, attrs, wrong) or ""), text
        hidden = [hide(rng, each) for each in inputs]
        assert rules.refusal(index, hidden, attrs, want) is None, (text, hidden)


INPUTS = [np.int64([1]), np.array(1, np.int64), None]
USUAL = {"a": 1, "b": 1, "xs": [], "ys": [], "maybe": None, "f": 1.0, "flag": False}


@pytest.mark.parametrize("text", PAST_A_LIMIT)
def test_past_a_limit(rules, text):
    attrs, cause = PAST_A_LIMIT[text]
    assert cause in rules.refusal(rules.texts.index(text), INPUTS, USUAL | attrs, [0])


@pytest.mark.parametrize("text", AT_THE_EDGE)
def test_at_the_edge(rules, text):
    attrs = USUAL | AT_THE_EDGE[text]
    want = in_python(text, INPUTS, attrs)
    assert rules.refusal(rules.texts.index(text), INPUTS, attrs, want) is None
    assert rules.refusal(rules.texts.index(text), INPUTS, attrs, want[:-1])
