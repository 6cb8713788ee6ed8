"""The decorators that compile a Python function to machine code with numba.

A compiled function must not call one in another file, because numba's cache would not notice a
change there. It cannot create arrays either, so its caller passes in any scratch space.
"""

from typing import Any

from numba import njit

_OPTIONS: Any = {
    "error_model": "numpy",  # dividing by zero gives infinity, so no division is checked
    "fastmath": {"nnan", "nsz", "arcp", "contract"},  # the fast arithmetic that keeps infinity
    "_nrt": False,  # references to arrays are not counted
}

inlined = njit(forceinline=True, **_OPTIONS)


def compiled(function: Any) -> Any:
    """Compile `function` on its first call, and cache the result if there is a writable folder."""
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder for its cache
        return njit(nogil=True, **_OPTIONS)(function)
