"""Compile a derived solver with numba, and keep the machine code."""

import contextlib
import math
import pickle
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from numba.core import compiler, compiler_lock, registry, runtime, serialize

from lab.kinematics.cache import cache_key, read_entry, write_entry
from lab.kinematics.linking import FAST_MATH, linked_helper, quick_compiler
from lab.kinematics.program import Kernel, Program

_jit = numba.njit(error_model="numpy", fastmath=FAST_MATH, no_cfunc_wrapper=True)
_loaded: dict[str, Any] = {}


def compile_program(program: Program, target_rank: int) -> Kernel:
    """`solve_batch` as machine code. It does not check its arguments: C-ordered float64 only."""
    if numba.config.DISABLE_JIT:
        return program.interpreted()
    context = registry.cpu_target.target_context
    machine = numba.__version__, sys.version, context.codegen().magic_tuple()
    key = cache_key(program.source, machine)
    with compiler_lock.global_compiler_lock:
        if key not in _loaded:
            _loaded[key] = _restore(key, context) or _compile(program, target_rank, key)
    kernel: Kernel = _loaded[key].entry_point
    return kernel


def _restore(key: str, context: Any) -> Any:
    """Load the code as numba's own cache would, less its 0.3 s of getting ready to compile."""
    if stored := read_entry(f"{key}.native"):
        with contextlib.suppress(AttributeError, TypeError):  # should numba's internals change
            runtime.rtsys.initialize(context)
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
    return None


def _compile(program: Program, target_rank: int, key: str) -> Any:
    signature = tuple(numba.types.Array(numba.float64, rank, "C") for rank in (target_rank, 2, 3))
    try:
        result = _compile_with(linked_helper, program, signature, key)
    except AttributeError, TypeError, numba.NumbaError:  # likewise: the usual way is only slower
        result = _compile_with(_jit, program, signature, key)
    with contextlib.suppress(AttributeError, TypeError):
        write_entry(f"{key}.native", serialize.dumps(result._reduce()))
    return result


def _compile_with(
    helper: Callable[[FunctionType], Any], program: Program, signature: tuple[Any, ...], key: str
) -> Any:
    names = program.run()
    names["angle_of"] = FunctionType(angle_of.__code__, {"math": math, "_SERIES": _SERIES})
    for name, function in names.items():
        if isinstance(function, FunctionType):
            # All solvers in a process share one symbol table, so their names must differ.
            function.__qualname__ = f"{name}_{key}"
            names[name] = (_jit if name == "solve_batch" else helper)(function)
    with quick_compiler():
        names["solve_batch"].compile(signature)
    return names["solve_batch"].overloads[signature]


# atan(t) / t as a polynomial in t², for t up to tan(π / 8): a Chebyshev fit, highest power first.
_SERIES = (
    -0.02531472973194233,
    0.050246342455960435,
    -0.06505944155503311,
    0.07673529098467827,
    -0.09089529357362555,
    0.11111048820585145,
    -0.14285712660659053,
    0.1999999997837687,
    -0.33333333333221343,
    0.999999999999999,
)


def angle_of(c: float, s: float) -> float:
    """atan2(s, c) for a unit vector, within 2e-15 and without branches or a library call.

    The library's atan2 would take most of a closed form's time.
    """
    near, far = min(abs(c), abs(s)), max(abs(c), abs(s))
    tangent = near / (1.0 + far)  # of half the angle to the nearest axis
    square = tangent * tangent
    fourth = square * square
    even = odd = 0.0
    for i in range(0, len(_SERIES), 2):  # two short chains of multiplications, side by side
        odd, even = odd * fourth + _SERIES[i], even * fourth + _SERIES[i + 1]
    angle = 2.0 * tangent * (even + square * odd)
    angle = math.pi / 2 - angle if abs(s) > abs(c) else angle
    return math.copysign(math.pi - angle if c < 0.0 else angle, s)
