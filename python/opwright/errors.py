"""The errors that ops raise. A message names the op, the argument, its value and the rule."""

from collections.abc import Sequence


class OpError(Exception):
    """The base of them all, and what a fault inside a kernel raises."""


class InvalidArgumentError(OpError, ValueError):
    """An input or attribute breaks a rule. The call changed no state."""


class NotFoundError(OpError):
    """An op or a file does not exist."""


class ResourceExhaustedError(OpError):
    """The call needs more memory than can be had. It changed no state."""


class UnimplementedError(OpError):
    """The op is declared, but has no kernel or no shape rule."""


class BuildError(OpError):
    """A project cannot be generated or compiled. The message has the compiler's own."""


_BY_KIND = {
    "InvalidArgument": InvalidArgumentError,
    "NotFound": NotFoundError,
    "ResourceExhausted": ResourceExhaustedError,
    "Unimplemented": UnimplementedError,
}


def error_type(kind: str) -> type[OpError]:
    """The class for one of the simulator's kinds of error."""
    return _BY_KIND.get(kind, OpError)


def op_error_behind(error: BaseException | None) -> OpError | None:
    """One of ours that another library has wrapped in its own."""
    while error is not None and not isinstance(error, OpError):
        error = error.__cause__
    return error


def did_you_mean(word: str, choices: Sequence[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word, choices, n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""
