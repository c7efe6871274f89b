"""NumPy's and pandas' values as JSON takes them."""

import math
from typing import Any

import numpy as np
import pandas as pd


def jsonable(value: Any) -> Any:
    """Frames become lists of rows and arrays lists. What is missing or infinite becomes null."""
    if value is None or isinstance(value, str | int):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else None
    if isinstance(value, pd.DataFrame):
        return jsonable(value.to_dict("records"))
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return np.where(np.isfinite(value), value, np.array(None)).tolist()
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return jsonable(value.tolist())
    if isinstance(value, dict):
        return {key: jsonable(part) for key, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [jsonable(part) for part in value]
    return None if value is pd.NA or value is pd.NaT else value
