from dataclasses import dataclass


@dataclass
class Config:
    width: int = 16
    depth: int = 2
