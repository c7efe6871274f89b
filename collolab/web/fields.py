"""A data frame as a column of a database row."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
from django.db import models
from django.db.models.query_utils import DeferredAttribute
from pyarrow.parquet import ParquetFile


def stored_table(stored: bytes | memoryview) -> pa.Table:
    return ParquetFile(pa.BufferReader(stored)).read(use_threads=False)


def encoded(value: Any) -> Any:
    """A frame as it is stored. Any other value stays as it is."""
    return value.to_parquet(index=False, compression="zstd") if isinstance(value, pd.DataFrame) else value


def packed(parts: dict[str, Any]) -> pd.DataFrame:
    """Tables and single values as one row."""
    return pd.DataFrame([{name: encoded(part) for name, part in parts.items()}])


def unpacked(row: pd.DataFrame) -> dict[str, Any]:
    parts: Any = row.iloc[0].to_dict()
    for name, part in parts.items():
        if isinstance(part, bytes) and part.startswith(b"PAR1"):  # as every Parquet file does
            parts[name] = stored_table(part).to_pandas()
    return parts


class _Decoded(DeferredAttribute):
    """Keeps the stored bytes until the frame is asked for, so a row can be saved without decoding it."""

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        value = super().__get__(instance, cls)
        if isinstance(value, bytes | memoryview):
            value = instance.__dict__[self.field.attname] = stored_table(value).to_pandas() if value else None
        return value

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class FrameField(models.BinaryField):
    """Stored as Parquet, without the index. It is saved with its row, so never half-made, and is in every backup.

    Save other changes to its row with `update_fields`.
    """

    descriptor_class = _Decoded

    if TYPE_CHECKING:

        def __get__(self, instance: Any, owner: Any) -> Any: ...
        def __set__(self, instance: Any, value: Any) -> None: ...

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        # Django compares this value with others, which a frame would refuse.
        return encoded(model_instance.__dict__[self.attname])

    def get_prep_value(self, value: Any) -> Any:
        return encoded(value)

    def value_from_object(self, obj: models.Model) -> Any:
        return encoded(getattr(obj, self.attname)) or b""


class LightManager(models.Manager):
    """Leaves tables and files in the database until they are used, so a list of rows is quick.

    Where they must be of the same moment as the rest of their row, ask for `.defer(None)`.
    """

    def get_queryset(self) -> Any:
        large = [field.name for field in self.model._meta.fields if isinstance(field, models.BinaryField)]
        return super().get_queryset().defer(*large)
