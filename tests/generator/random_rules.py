"""Random well-typed expressions over the names of `DECLARATION`."""

DECLARATION = {
    "kernel": False,
    "inputs": {"t": "int64[*dims]", "k": "int64[]", "more": "optional int32[_]"},
    "attrs": {
        "a": "int",
        "b": "int",
        "xs": "list[int]",
        "ys": "list[int]",
        "maybe": "optional int",
        "f": "float",
        "flag": "bool",
    },
}

# In a form, I, L, B and F stand for an int, a list of them, a condition and a float. A form that
# names `v` or `w` has it in scope for what stands between < and >.
_LEAVES = {
    "I": ["a", "b", "k", "0", "1", "2", "3", "-1", "-2", "len(dims)"],
    "L": ["xs", "ys", "dims", "t.shape", "list(t)", "[]", "[a, b]"],
    "B": ["flag", "maybe is None", "more is not None", "a < b", "k >= 0"],
    "F": ["f", "0.5", "-1.5"],
}
_FORMS = {
    "I": [
        *(f"I {symbol} I" for symbol in ("+", "-", "*", "//", "%", "//", "%")),
        *("-I", "abs(I)", "min(I, I)", "max(I, I, I)", "I if B else I", "I or I", "I and I"),
        *("len(L)", "L[I]", "L[I]", "sum(L)", "prod(L)", "min(L)", "max(L)", "floor(F)", "ceil(F)"),
        *("I + B", "maybe + I", "I if maybe is None else maybe", "len(range(I, I, I))"),
        *("sum(<I> for v in L)", "max(<I> for v in L if <B>)", "sum(<B> for v in L)"),
        *("range(I)[I]", "more[I]", "t[I]"),
    ],
    "L": [
        *("[I]", "[I, I, I]", "L + L", "L * I", "I * L", "L if B else L", "L or L", "[*L, I, *L]"),
        *("L[I:]", "L[:I]", "L[I:I]", "L[::I]", "L[I:I:I]", "L[:I:I]", "L[I::-1]", "L[maybe:]"),
        *("sorted(L)", "list(range(I))", "list(range(I, I, I))", "broadcast(L, L)"),
        *("[<I> for v in L]", "[<I> for v in L if <B>]", "[<I> for v in L for w in L]"),
        *("[<I> for v, w in zip(L, L)]", "[<I> for v, w in enumerate(L) if <B>]"),
        *("sum([[<I>, <I>] for v in L], [])", "list(range(I, I)[::I])"),
    ],
    "B": [
        *(f"I {symbol} I" for symbol in ("==", "!=", "<", "<=", ">", ">=")),
        *("I <= I < I", "not B", "not I", "not L", "B and B", "B or B", "B and B", "B or B"),
        *("L == L", "L != L", "I in L", "I not in L", "I in range(I)", "B if B else B"),
        *("F < F", "F <= I", "F == F", "maybe == I", "maybe in L", "more != L", "all(L)", "any(L)"),
        *("all(<B> for v in L)", "any(<B> for v in L if <B>)", "all(<I> for v, w in zip(L, L))"),
    ],
    "F": ["I / I", "F + F", "F - I", "F * I", "F / F", "F // F", "F % F", "-F", "abs(F)"],
}


def expression(rng, kind, depth, items=()):
    if depth == 0 or rng.random() < 0.12:
        names = items if kind == "I" and items and rng.random() < 0.6 else _LEAVES[kind]
        return f"({rng.choice(names)})"
    form = rng.choice(_FORMS[kind])
    inner = (*items, *(name for name in "vw" if f" {name} in" in form or f" {name}," in form))
    parts, at = [], 0
    while at < len(form):
        if form[at] == "<" and form[at + 2 : at + 3] == ">":
            parts.append(expression(rng, form[at + 1], depth - 1, inner))
            at += 3
            continue
        is_hole = form[at] in _FORMS
        parts.append(expression(rng, form[at], depth - 1, items) if is_hole else form[at])
        at += 1
    return f"({''.join(parts)})"
