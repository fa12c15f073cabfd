from .blocks import Block as Block
from .blocks import build

__all__ = ["Block", "build"]
