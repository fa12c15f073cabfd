import argparse
import os.path
from pathlib import Path

parser = argparse.ArgumentParser(description="trains")
parser.add_argument("--batch-size", "-b", type=int, default=32)
parser.add_argument("--rate", type=float, default="0.5")
parser.add_argument("--sizes", type=int, nargs="+", default=[8])
parser.add_argument_group("switches").add_argument("--half", action="store_true")
parser.set_defaults(depth=2)

args = parser.parse_args()
assert vars(args) == {"batch_size": 32, "rate": 0.5, "sizes": [8], "half": False, "depth": 2}
args = parser.parse_args(["-b", "4", "--sizes", "1", "2", "--half", "--rate=2"])
assert (args.batch_size, args.sizes, args.half, args.rate) == (4, [1, 2], True, 2.0)

path = Path("data") / "train.npy"
assert (str(path), path.stem, path.suffix, str(path.parent)) == ("data/train.npy", "train", ".npy", "data")
assert os.path.splitext(os.path.join("a", path)) == ("a/data/train", ".npy")
