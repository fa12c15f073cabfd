from .config import Config
from .layers import *
