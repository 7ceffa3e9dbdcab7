"""One name in `torch.ops`, and the operator that is now behind it."""

import sys
from functools import partial
from typing import Any, NoReturn

import torch

from ..errors import NotFoundError
from .autograd import run_with_autograd
from .batching import run_batched, run_stateful_under_vmap
from .fake import fake_result
from .operator import Operator


class Registration:
    """Exported programs hold its overloads, so it outlives an edit that keeps the schemas."""

    def __init__(self, namespace: str, name: str, operator: Operator, version: str) -> None:
        self.qualified = f"{namespace}::{name}"
        self._library = torch.library.Library(namespace, "FRAGMENT")
        self.overloads: dict[str, Any] = {}
        tags = [torch.Tag.pt2_compliant_tag]
        tags += [torch.Tag.nondeterministic_seeded] * operator.declaration.stateful
        suffixes = {key: "" if key == "default" else f".{key}" for key in operator.schemas}
        for key, schema in operator.schemas.items():
            self._library.define(name + suffixes[key] + schema, tags=tags)
        self._packet = getattr(getattr(torch.ops, namespace), name)
        self.overloads.update((key, getattr(self._packet, key)) for key in suffixes)
        self.take(operator, version)
        for key, overload in self.overloads.items():
            self._implement(name + suffixes[key], overload)
        self._effects: list[Any] = []
        self.keep_calls_in_order(True)

    def fits(self, operator: Operator) -> bool:
        mine, theirs = ((x.schemas, x.declaration.stateful) for x in (self.operator, operator))
        return mine == theirs

    def take(self, operator: Operator, version: str) -> None:
        self.operator, self.version, operator.overloads = operator, version, self.overloads

    def _implement(self, name: str, overload: Any) -> None:
        def kernel(*arguments: Any) -> Any:
            return self.operator.run(*arguments)

        def autograd(keys: Any, *arguments: Any) -> Any:
            return run_with_autograd(self.operator, overload, keys, arguments)

        def batched(info: Any, axes: Any, *arguments: Any) -> Any:
            return run_batched(self.operator.declaration, overload, info, axes, arguments)

        def under_vmap(keys: Any, *arguments: Any) -> Any:
            return run_stateful_under_vmap(self.operator.declaration, overload, keys, arguments)

        # Where a compiled function falls back to eager, these must not be traced in its place.
        untraced = torch._disable_dynamo
        # For every device, so that the kernel can say what to do about a wrong one.
        self._library.impl(name, untraced(kernel), "CompositeExplicitAutograd")
        self._library.impl(name, untraced(autograd), "Autograd", with_keyset=True)
        torch.library.register_fake(overload, self._fake, lib=self._library)
        torch.library.register_vmap(overload, batched, lib=self._library)
        if self.operator.declaration.stateful:
            self._library.impl(name, under_vmap, "FuncTorchVmapMode", with_keyset=True)

    def keep_calls_in_order(self, is_kept: bool) -> None:
        """A stateful op's are then neither merged, dropped, repeated nor reordered."""
        while self._effects:
            self._effects.pop().destroy()
        if is_kept and self.operator.declaration.stateful:
            from torch._higher_order_ops.effects import _EffectType, _register_effectful_op

            overloads = self.overloads.values()
            self._effects = [_register_effectful_op(x, _EffectType.ORDERED) for x in overloads]

    def _fake(self, *arguments: Any) -> Any:
        # The compiler's caches on disk know an op by name alone, but this setting is in their keys.
        config: Any = sys.modules.get("torch._inductor.config")
        if config:
            versions = config.unsafe_marked_cacheable_functions
            if versions.get(self.qualified) != self.version:
                config.unsafe_marked_cacheable_functions = versions | {self.qualified: self.version}
        return fake_result(self.operator, arguments)

    def remove(self) -> None:
        self.keep_calls_in_order(False)
        self._library._destroy()
        # A call through a handle that someone has kept would crash.
        for handle in (self._packet, *self.overloads.values()):
            handle._op = partial(_refuse_stale, self.qualified)


def _refuse_stale(name: str, *_: Any, **__: Any) -> NoReturn:
    raise NotFoundError(f"{name} has changed or gone since this handle was taken from torch.ops")
