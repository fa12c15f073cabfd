# modes: static
import argparse

import _package
import _package.layers.blocks as blocks
import torch
from _package import Block, Config

Block(Config())(torch.ones(2, 16))  # shape: [2, 16]
blocks.build(width=8, depth=40)(torch.ones(2, 8))  # shape: [2, 8]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--batch-size", type=int, default=4)
    arguments = parser.parse_args()
    return _package.build()(torch.ones(arguments.batch_size, 8))


if __name__ == "__main__":
    main()  # error: inner-size-mismatch
