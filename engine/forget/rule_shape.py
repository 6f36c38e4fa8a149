"""What a forget rule from another machine must look like, in an export or in a bundle."""

from typing import Annotated

from pydantic import BaseModel, Field


class RuleShape(BaseModel, strict=True):
    id: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    at: Annotated[int, Field(ge=0, lt=1 << 46)]
    key: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    hash: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    fingerprint: Annotated[str, Field(pattern="^[0-3]{4,10}$")]
    length: Annotated[int, Field(ge=4, le=1 << 31)]
    mask: bool
