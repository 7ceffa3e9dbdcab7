"""The typed interface that a kernel's author implements, and the adapter that calls it."""

import itertools
from typing import NamedTuple

from ..dtypes import DTYPES, expand
from ..model import Op, Port
from ..names import cpp_name
from . import cpp
from .layout import packed


class Member(NamedTuple):
    """One field of Args, and the adapter's code for its value."""

    type: str
    name: str
    note: str
    value: str


def parameters(op: Op) -> list[str]:
    return [cpp_name(name) for name in op.variables]


def template_head(op: Op) -> str:
    return (
        f"template <{', '.join(f'class {name}' for name in parameters(op))}>\n"
        if op.variables
        else ""
    )


def args_type(op: Op, arguments: list[str] | None = None) -> str:
    return f"Args<{', '.join(arguments or parameters(op))}>" if op.variables else "Args"


def run_signature(op: Op, named: bool = True) -> str:
    declared = [("const Attrs&", "attrs"), (f"const {args_type(op)}&", "args")]
    declared += [("State&", "state")] * op.stateful
    items = (f"{type} {name if named else f'/*{name}*/'}" for type, name in declared)
    return template_head(op) + packed("Status Run(", items, ")", 0)


def includes(op: Op) -> tuple[list[str], list[str]]:
    """The system headers and the project's. Heavy ones come in only where a dtype needs them."""
    dtypes = {dtype for port in op.ports for dtype in op.dtypes_of(port)}
    system = {
        "complex": any(dtype.startswith("complex") for dtype in dtypes),
        "optional": any(port.optional for port in op.inputs),
        "vector": any(port.count for port in op.ports),
    }
    own = {
        f"generated/shapes/{op.snake_name}.h": True,
        "opwright/kernel.h": True,
        "opwright/kernel/float16.h": bool(dtypes & {"float16", "bfloat16"}),
        "opwright/kernel/state.h": op.stateful,
    }
    return [name for name in system if system[name]], [name for name in own if own[name]]


def _element(port: Port) -> str:
    return cpp_name(port.variable) if port.variable else str(DTYPES[expand(port.dtypes)[0]].cpp)


def members(op: Op) -> list[Member]:
    found = []
    for port in op.inputs:
        name, view = cpp_name(port.name), f"In<{_element(port)}>"
        view = (
            f"std::vector<{view}>"
            if port.count
            else f"std::optional<{view}>"
            if port.optional
            else view
        )
        value = f"launch.{'Optional' * port.optional}Input<{_element(port)}>(in.{name})"
        found.append(Member(view, name, "holds " * port.holds_shape + port.pattern, value))
    for symbol, kind in op.symbols(certain=True).items():
        name = cpp_name(symbol)
        type, getter = ("int64_t", "value") if kind == "size" else ("Dims", "dims")
        found.append(Member(type, name, "", f"symbols.{name}.{getter}()"))
    for port in op.outputs:
        name, axes = cpp_name(port.name), port.bounded_axes
        view = f"{'Bounded' if axes else 'Out'}<{_element(port)}>"
        arguments = f'"{port.name}", out.{name}'
        if axes:
            arguments += f", BoundedAxes{{{', '.join(map(str, axes))}}}"
        while name in (*(member.name for member in found), *parameters(op)):
            name += "_out"
        note = port.pattern + (f", by Allocate({', '.join(axes.values())})" if axes else "")
        value = f"launch.Output<{_element(port)}>({arguments})"
        found.append(Member(f"std::vector<{view}>" if port.count else view, name, note, value))
    return found


def definitions(op: Op) -> list[str]:
    """What the author's file must define for the adapter, once Run and State are complete."""
    found = ["KernelState* NewState(const Attrs& attrs) { return new State(attrs); }"] * op.stateful
    if op.stateful:
        found.append("State& AsState(KernelState& state) { return static_cast<State&>(state); }")
    for dtypes in itertools.product(*op.variables.values()) if op.variables else ():
        args = args_type(op, [str(DTYPES[dtype].cpp) for dtype in dtypes])
        found.append(f"template Status Run(const Attrs&, const {args}&{', State&' * op.stateful});")
    return found


def describe_inputs(op: Op) -> list[str]:
    return [
        f'launch.Describe{"Optional" * port.optional}("{port.name}", '
        + (f"attrs.{cpp_name(port.count)}, " if port.count else "")
        + f"in.{cpp_name(port.name)});"
        for port in op.inputs
    ]


def acquire_state(op: Op) -> str:
    dtypes = ", ".join(f"symbols.{cpp_name(variable.name)}" for variable in op.types)
    return packed(
        "State& state = AsState(lease.Acquire(",
        [f'"{op.name}"', "attrs", f"{{{dtypes}}}", "NewState"],
        "));",
    )


def dispatch(op: Op) -> list[str]:
    """Calls RunTyped with a template argument for each type variable."""
    arguments = "launch, attrs, in, symbols, out" + ", state" * op.stateful
    opening, indent = [], 0
    for name, dtypes in op.variables.items():
        cases = [f"Case<{cpp.dtype(dtype)}, {DTYPES[dtype].cpp}>" for dtype in dtypes]
        opening.append(" " * indent + packed("return Dispatch<", cases, ">(", indent + 2))
        indent += 4
        opening.append(" " * indent + f"symbols.{cpp_name(name)}, [&](auto {name}_case) {{")
        indent += 2
    types = [f"typename decltype({name}_case)::type" for name in op.variables]
    call = (
        packed("return RunTyped<", types, f">({arguments});", indent + 2)
        if types
        else f"return RunTyped({arguments});"
    )
    return [
        *opening,
        " " * indent + call,
        *(" " * depth + "});" for depth in range(indent - 2, 0, -6)),
    ]


def shared_counts(op: Op) -> list[str]:
    """Checks that outputs with a bounded size in common were given the same count."""
    first: dict[tuple[str, str | None], str] = {}
    found = []
    for port in op.outputs:
        for axis, size in port.bounded_axes.items():
            place = f"out.{cpp_name(port.name)}, {axis}"
            if (other := first.setdefault((size, port.count), place)) != place:
                found.append(
                    packed(
                        "OPWRIGHT_RETURN_IF_ERROR(",
                        [f'Launch::SameCount("{size}", {other}, {place})'],
                        ");",
                    )
                )
    return found
