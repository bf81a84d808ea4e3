"""What every compiled kernel shares: the decorator, array types, random numbers and interning."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk where that is allowed."""
    return _compile(function)


def step(function: Function) -> Function:
    """A kernel that allocates nothing. It skips numba's reference counting, which costs more than a small function."""
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(**options)(function))
    compiled._cache.load_overload = partial(_load, compiled, compiled._cache.load_overload)
    return cast(Function, compiled)


def _load(compiled: Any, load: Callable[..., Any], *arguments: Any) -> Any:
    """numba checks only a kernel's own file, and so would load stale code after an edit to one that it calls."""
    compiled._cache._cache_file._source_stamp = _digest(compiled)
    return load(*arguments)


@cache
def _digest(compiled: Any) -> bytes:
    """Of all that a kernel is made from: its options, its code, and the kernels and constants that it names."""
    function = compiled.py_func
    return hashlib.sha256(
        repr([compiled.targetoptions, *_parts(function.__code__, function.__globals__)]).encode()
    ).digest()


def _parts(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    yield code.co_code, code.co_names
    modules = [vars(one) for name in code.co_names if isinstance(one := scope.get(name), ModuleType)]
    named = [one[name] for one in (scope, *modules) for name in code.co_names if name in one]
    for value in (*code.co_consts, *named):
        if isinstance(value, CodeType):
            yield from _parts(value, scope)
        elif hasattr(value, "py_func"):
            yield _digest(value)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | str | tuple | np.number):
            yield value


def can_cache() -> bool:
    return cast(Any, uniform).stats.cache_path is not None


def random_state(seed: int) -> Hashes:
    return np.array([seed % 2**64], np.uint64)


@step
def uniform(state: Hashes) -> float:
    """SplitMix64. The state is explicit, so threads and processes draw the same numbers."""
    z = state[0] + np.uint64(0x9E3779B97F4A7C15)
    state[0] = z
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@step
def below(state: Hashes, limit: int) -> int:
    return int(uniform(state) * limit)


@step
def mix(digest: np.uint64, value: int) -> np.uint64:
    """Add one number to a running hash."""
    z = (digest + np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return z ^ (z >> np.uint64(29))


@kernel
def intern(hashes: Hashes) -> tuple[Ints, Ints]:
    """Number the distinct hashes in order of appearance. Returns each one's number and each number's first place."""
    size = 4
    while size < 2 * len(hashes):
        size *= 2
    slots = np.full(size, -1, np.int32)
    numbers = np.empty(len(hashes), np.int32)
    first = np.empty(len(hashes), np.int32)
    count = 0
    for i in range(len(hashes)):
        slot = np.int64(hashes[i] >> np.uint64(8)) & (size - 1)
        while slots[slot] >= 0 and hashes[first[slots[slot]]] != hashes[i]:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], first[count] = count, i
            count += 1
        numbers[i] = slots[slot]
    return numbers, first[:count]


@kernel
def spread(numbers: Ints, text: Ints) -> Ints:
    """In how many texts each number occurs. The numbers come from `intern`, and `text` is ascending."""
    counts = np.zeros(len(numbers), np.int32)
    last = np.full(len(numbers), -1, np.int32)
    for i in range(len(numbers)):
        if last[numbers[i]] != text[i]:
            last[numbers[i]] = text[i]
            counts[numbers[i]] += 1
    return counts


@kernel
def renumber(home: Ints) -> Ints:
    """Number heaps from 0, in order of appearance."""
    number, result, count = np.full(home.max() + 1, -1, np.int32), np.empty(len(home), np.int32), 0
    for i, heap in enumerate(home):
        if number[heap] < 0:
            number[heap], count = count, count + 1
        result[i] = number[heap]
    return result


def any_in_run(starts: Flags, flags: Flags) -> Flags:
    """For each item, whether any in its run has the flag. The first item starts a run."""
    first = np.flatnonzero(starts)
    return np.logical_or.reduceat(flags, first).repeat(np.append(first[1:], len(flags)) - first)
