"""Tensor operators from plugins, on NumPy's, PyTorch's and any other library's arrays.

Each bundled op is a function here, such as `tenon.cholesky`, and every op is
`tenon.ops.<dialect>.<op>`. They run at once, or inside `with tenon.Program()` build a program.
"""

import importlib as _importlib
import typing as _typing

# Were `_hooks` left for the first call to import, a fork could catch it with its lock held.
from tenon import _core, _hooks, _pickling, _runtime  # noqa: F401
from tenon._core import Executable as Executable
from tenon._core import Op as Op
from tenon._core import Tensor as Tensor
from tenon._errors import LinAlgError as LinAlgError
from tenon._errors import PluginError as PluginError
from tenon._functions import *  # type: ignore[import-not-found, unused-ignore]  # noqa: F403
from tenon._jit import jit as jit
from tenon._options import options as options
from tenon._options import trace as trace
from tenon._program import Program as Program
from tenon._program import Value as Value
from tenon._python_operator import MetaTensor as MetaTensor
from tenon._python_operator import register_op as register_op
from tenon._runtime import load_config as load_config
from tenon._runtime import load_plugin as load_plugin
from tenon._runtime import ops as ops
from tenon._schema import Schema as Schema
from tenon._schema import kernels as kernels
from tenon._schema import plugins as plugins
from tenon._schema import schema as schema
from tenon._transforms import cond as cond
from tenon._transforms import fori_loop as fori_loop
from tenon._transforms import scan as scan
from tenon._transforms import vmap as vmap
from tenon._transforms import while_loop as while_loop

__version__ = _core.version

if _typing.TYPE_CHECKING:
    from tenon import numpy as numpy

    # Importing the bridges here would have every user's type checker read both frameworks.
    jax: _typing.Any
    torch: _typing.Any
else:

    def __getattr__(name: str) -> object:
        """Imports `tenon.numpy`, or a bridge and with it its framework, on first use."""
        if name in ("jax", "numpy", "torch"):
            return _importlib.import_module(f"tenon.{name}")
        raise AttributeError(f"module 'tenon' has no attribute '{name}'")


_pickling.register()

# This comes last, because TENON_CONFIG may name modules that import the package.
_runtime.start()
