"""The decorators that compile a Python function to machine code with numba.

Compiled code cannot create arrays here, so its caller passes in any scratch space.
"""

import inspect
import zlib
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

_OPTIONS: Any = {
    "error_model": "numpy",  # dividing by zero gives infinity, so no division is checked
    # The compiler may assume no NaN, ignore the sign of 0, multiply by a reciprocal, and fuse a
    # product with a sum. It may not assume no infinity, which E-Z Reader uses for "never".
    "fastmath": {"nnan", "nsz", "arcp", "contract"},
    "_nrt": False,  # this turns off numba's runtime, which counts the references to each array
}

# A function with this decorator is copied into its compiled callers, so that calling it is free.
inlined = njit(forceinline=True, **_OPTIONS)


def compiled(function: Any) -> Any:
    """Compile `function` on its first call, and cache the result if there is a writable folder."""
    # Numba renews a cache only when the function's own file changes. But it names the cache after
    # the function, so with this checksum in the name, an edit of a helper renews the cache too.
    function.__qualname__ += f"_{_checksum_of_helpers(function):08x}"
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder for its cache
        return njit(nogil=True, **_OPTIONS)(function)


def _checksum_of_helpers(function: Any) -> int:
    """Return a checksum of this file, and of each one from which `function` imports a helper."""
    helpers = [value for value in function.__globals__.values() if is_jitted(value)]
    files = {inspect.getfile(helper.py_func) for helper in helpers}
    files.discard(inspect.getfile(function))
    files.add(__file__)
    return zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(files)))
