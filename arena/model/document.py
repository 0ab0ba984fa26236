"""What all JSON is made of."""

from typing import Any, Self

from pydantic import BaseModel


class Document(BaseModel):
    @classmethod
    def of(cls, source: object, **given: Any) -> Self:
        """With the fields that are `given`, and the rest from `source`'s attributes."""
        names = (name for name in cls.model_fields if name not in given and hasattr(source, name))
        return cls(**{name: getattr(source, name) for name in names}, **given)
