"""Fits whose rows lie on Dask's workers.

`rows` holds the chunks there, and sums a function over them in one round trip. `lloyd` is built on
that. Seeding and the search are the ordinary ones, on a `sample`.
"""

from importlib.util import find_spec

from ..errors import InputError

if not (find_spec("dask") and find_spec("distributed")):
    raise InputError("Work on Dask needs the extra. In a clone: pip install '.[dask]'")
