"""NumPy's functions and the array API standard's, as compositions of Tenon's ops.

Each runs at once on arrays, and is traced under `jit` or inside a `Program`.
"""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from numpy import bool_ as bool_
from numpy import complex64 as complex64
from numpy import complex128 as complex128
from numpy import dtype as dtype
from numpy import float16 as float16
from numpy import float32 as float32
from numpy import float64 as float64
from numpy import int8 as int8
from numpy import int16 as int16
from numpy import int32 as int32
from numpy import int64 as int64
from numpy import intp as intp
from numpy import newaxis as newaxis
from numpy import uint8 as uint8
from numpy import uint16 as uint16
from numpy import uint32 as uint32
from numpy import uint64 as uint64

from tenon.numpy import linalg as linalg
from tenon.numpy._creation import *
from tenon.numpy._dtypes import *
from tenon.numpy._einsum import *
from tenon.numpy._elementwise import *
from tenon.numpy._joining import *
from tenon.numpy._picking import *
from tenon.numpy._pointwise import *
from tenon.numpy._products import *
from tenon.numpy._reductions import *
from tenon.numpy._sampled import *
from tenon.numpy._shapes import *
from tenon.numpy._sorting import *
from tenon.numpy._statistics import *

bool = bool_

__array_api_version__ = "2025.12"
