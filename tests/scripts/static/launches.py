# modes: static
# Nothing says how this program is started, so the user may pass whatever the parser needs.
import argparse
import sys

import numpy as np
from elsewhere import Pairs, add_options, folder

parser = argparse.ArgumentParser()
parser.add_argument("rows", type=int)
parser.add_argument("--columns", type=int, default=8)
parser.add_argument("--crop", type=int, nargs=2, required=True)
parser.add_argument("--depth", type=int)
parser.add_argument("--data", default="here")
parser.add_argument("--set", action=Pairs, default=3)
args = parser.parse_args()
np.zeros((args.rows, args.columns))  # shape: [?, 8]
np.zeros(args.crop)  # shape: [?, ?]
np.zeros((args.depth, args.set))  # shape: [?, ?]
np.zeros(int(sys.argv[3]))  # shape: [?]
np.zeros(len(sys.argv))  # shape: [?]

# Two parsers that share one line.
first = argparse.ArgumentParser(add_help=False)
first.add_argument("--width", type=int, default=2)
known, rest = first.parse_known_args(sys.argv[1:])
np.zeros((known.width, parser.parse_args(rest).columns))  # shape: [2, 8]

# A word that cannot be read is harmless only as an option's value.
np.zeros(parser.parse_args(["1", "--crop", "2", "3", "--data", folder]).columns)  # shape: [8]
np.zeros((parser.parse_args(["1", "--crop", "2", "3", folder]).columns, 1))  # shape: [?, 1]
np.zeros((parser.parse_args(["1", "--crop", "2", "3", "--set", "x"]).columns, 1))  # shape: [?, 1]

verbs = argparse.ArgumentParser()
verbs.add_argument("--seed", type=int, default=5)
commands = verbs.add_subparsers(dest="verb", required=True)
for name, size in (("fit", 32), ("test", 64)):
    command = commands.add_parser(name)
    command.add_argument("--batch", type=int, default=size)
    command.add_argument("--width", type=int, default=7)
args = verbs.parse_args()
np.zeros((args.seed, args.batch, args.width))  # shape: [5, ?, 7]

choice = argparse.ArgumentParser()
group = choice.add_mutually_exclusive_group(required=True)
group.add_argument("--small", action="store_true")
group.add_argument("--large", action="store_true")
np.zeros(2 if choice.parse_args().small else 3)  # shape: [?]


class Rewriting(argparse.ArgumentParser):
    def _get_value(self, action, text):
        return 2 * int(text)


rewriting = Rewriting()
rewriting.add_argument("--width", default="2")
np.zeros((rewriting.parse_args().width, 1))  # shape: [?, 1]

sys.argv += ["--columns", "4"]
np.zeros(parser.parse_args().columns)  # shape: [4]
sys.argv = ["train.py", "--width=6"]
np.zeros(first.parse_args().width)  # shape: [6]
add_options(first)
np.zeros((first.parse_args().width, 1))  # shape: [?, 1]
