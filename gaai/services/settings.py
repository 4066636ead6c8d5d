"""The `services` setting."""

from pydantic import BaseModel


class Service(BaseModel):
    """An HTTP program that lessons call."""
