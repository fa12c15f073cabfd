# Recorded from CPython by command_lines.py.
import argparse
import sys

import numpy as np


class Doubled(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, [values, values])
        namespace.spelling = option_string


class Lenient(argparse.ArgumentParser):
    def parse_args(self, args=None, namespace=None):
        return self.parse_known_args(args, namespace)[0]


def outcome(parse, *arguments):
    try:
        found = parse(*arguments)
    except SystemExit:
        return "refused"
    return (vars(found[0]), found[1]) if isinstance(found, tuple) else vars(found)

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-x', action='store', type=float)
p.set_defaults(depth=4)
p.add_argument_group('more').add_argument('p2', type=int)
p.add_argument_group('more').add_argument('--depth', action=argparse.BooleanOptionalAction, default=2)
verbs = p.add_subparsers(dest='verb')
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
q.add_argument_group('more').add_argument('--pool', action='store', default=argparse.SUPPRESS)
q.add_argument_group('more').add_argument('--depth', action='extend', nargs='+')
assert outcome(p.parse_known_args, ['-x', '--', '--no-dept', '1', '--depth', 'one', '2', '--depth', '--dept', '2'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-a', action='store', nargs=2, type=int, default=4)
assert outcome(p.parse_known_intermixed_args, ['-a', '7', '2', '1'], None) == ({'a': [7, 2]}, ['1'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim-out', action='store_false', dest='a', required=True)
p.add_argument_group('more').add_argument('-x', action='store_true', default=2)
p.add_argument_group('more').add_argument('-dim', action='store_const', const=3)
p.add_argument('--dim-out', '--dim', action=argparse.BooleanOptionalAction)
assert outcome(p.parse_known_args, [], None) == ({'x': 2, 'dim': None, 'dim_out': None}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(a='5')
assert outcome(p.parse_known_args, ['-d', '7', '-di', '1', '-dim', '1', '-xa'], None) == ({'a': '5'}, ['-d', '7', '-di', '1', '-dim', '1', '-xa'])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-b', action='count')
g.add_argument('-a', '--dim-out', action='store', nargs='...')
p.add_argument_group('more').add_argument('--dim', action='store_true')
p.add_argument_group('more').add_argument('p1', choices=[1, 2, '1'])
assert outcome(p.parse_known_args, ['-a', '3', '--dim-outa b'], None) == 'refused'

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('--pool', action='store_true')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument_group('more').add_argument('--a', action='store_const', const=3)
p.set_defaults(extra=4)
p.add_argument_group('more').add_argument('p2', default='5')
p.add_argument('--pool', action='store_true')
verbs = p.add_subparsers(dest='verb')
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
q.add_argument('--a', action='store_false')
q.add_argument('q1', nargs='?', type=int)
q.set_defaults(depth='5')
assert outcome(p.parse_known_args, ['--a', '3'], None) == ({'a': 3, 'p2': '3', 'pool': False, 'verb': None, 'extra': 4}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-a', action='store', default=4)
p.add_argument_group('more').add_argument('-a', action='append', nargs='+')
assert outcome(p.parse_args, ['-a', '7', '2', '-a', '3', '2', '1', '-a1'], None) == {'a': [['7', '2'], ['3', '2', '1'], ['1']]}

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(a=0)
assert outcome(p.parse_known_intermixed_args, [], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'a': 0}, [])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-ab', action='extend', nargs='+')
assert outcome(p.parse_known_intermixed_args, ['-ab', '1', '-abone'], None) == ({'ab': ['1']}, ['-abone'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('-d', action=argparse.BooleanOptionalAction, default=2)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument_group('more').add_argument('p0', default=4)
p.set_defaults(depth=None)
p.add_argument('--dim-out', action='append', dest='dim', nargs='+', required=True)
assert outcome(p.parse_known_args, ['-d', '7', '2'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.set_defaults(dim=4)
p.add_argument_group('more').add_argument('--depth', action='store', dest='dim', default=None)
p.set_defaults(depth=4)
p.add_argument_group('more').add_argument('-x', action='store', nargs=2)
assert outcome(p.parse_known_args, ['-', '7'], None) == ({'dim': None, 'depth': 4}, ['-', '7'])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-dim', action='count', dest='a')
g.add_argument('-x', action='store', nargs='*', type=int)
p.add_argument('p0', type=float)
p.add_argument('p1', nargs=2, type=float, default=0)
p.add_argument_group('more').add_argument('-dim', action='extend', dest='dim', nargs='+')
assert outcome(p.parse_known_args, ['-x'], argparse.Namespace(dim=11, own=1)) == 'refused'

p = Lenient(conflict_handler='resolve', allow_abbrev=False)
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-dim', '-a', action='store_false')
g.add_argument('-x', '-b', action=Doubled, dest='dim', nargs='?', type=float, const=6)
p.set_defaults(extra=None)
p.add_argument('-a', action='store_const', const=3)
p.add_argument_group('more').add_argument('--a', '-b', action='store', nargs='...')
assert outcome(p.parse_args, ['-x', '2', '--a', '2', '-a', '3', '2'], argparse.Namespace(dim=11, own=1)) == {'dim': [2.0, 2.0], 'own': 1, 'a': ['2', '-a', '3', '2'], 'extra': None, 'spelling': '-x'}

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-b', action='store_const', const=3)
assert outcome(p.parse_known_intermixed_args, ['-', '2', '-b', '2'], None) == ({'b': 3}, ['-', '2', '2'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=False)
g.add_argument('-dim', '-a', action=argparse.BooleanOptionalAction, default=2)
g.add_argument('--dim', action='store_const', const=3)
base.add_argument('--depth', action='store_true', default=2)
base.add_argument('-dim', '-b', action='store_false')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('--depth', action='store', nargs='?', const=6)
g.add_argument('-dim', action='store_const', const=3)
p.add_argument('--pool', action='count')
assert outcome(p.parse_args, ['--depth2', '-di', '7'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve', allow_abbrev=False)
p.add_argument('p0', type=float)
p.add_argument('p1', type=int)
assert outcome(p.parse_known_args, ['--aa', '-d', '2', '-d=2', '--dim', '2'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'p0': 2.0, 'p1': 2}, ['--aa', '-d', '-d=2', '--dim'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-ab', '--dim', action='store', nargs=1)
p.add_argument('-a', '--a', action='append', nargs='+')
assert outcome(p.parse_known_args, ['1', '2', '-ab', '-a', '3'], None) == ({'dim': ['-a'], 'a': None}, ['1', '2', '3'])

p = argparse.ArgumentParser(conflict_handler='resolve', allow_abbrev=False)
p.add_argument_group('more').add_argument('--pool', '--dim-out', action='store_true', default=2, required=True)
p.add_argument('p1')
assert outcome(p.parse_known_args, ['--dim-ou', '2', '--dim-out', '7'], None) == ({'pool': True, 'p1': '2'}, ['--dim-ou', '7'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-x', '--dim-out', action='store', nargs='+')
p.add_argument('-dim', action='extend', nargs='+', default=[0])
p.add_argument('p2', nargs='...', type=float, default=None)
assert outcome(p.parse_known_args, ['-x', '1'], None) == ({'dim_out': ['1'], 'dim': [0], 'p2': []}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-dim', action='append', nargs='+')
p.add_argument('-dim', '--depth', action='extend', nargs='+', default=[0])
assert outcome(p.parse_known_intermixed_args, ['7'], None) == ({'depth': [0]}, ['7'])

p = Lenient(conflict_handler='resolve', argument_default=9)
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-b', action='store', default=4)
g.add_argument('--pool', action='append', nargs='+', default=[0])
p.add_argument('-a', action='append', nargs='+', default=[0])
p.add_argument('--depth', action='append_const', const=3)
p.set_defaults(extra=0)
p.add_argument_group('more').add_argument('--depth', action=Doubled, type=float, default=None, required=True)
assert outcome(p.parse_known_intermixed_args, [], None) == 'refused'

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=False)
g.add_argument('--depth', '-b', action='count')
g.add_argument('--a', action='store', dest='a', nargs='+', type=int)
base.add_argument('-dim', action='store_const', const=3)
p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS, parents=[base])
p.add_argument('--pool', '-dim', action='store_true')
p.add_argument('--dim-out', '--depth', action='count', dest='dim')
p.add_argument_group('more').add_argument('-dim', '--a', action='store', dest='a', nargs=1, required=True)
p.add_argument('-ab', action='store', nargs=1, default=4)
assert outcome(p.parse_known_args, ['-b', '3'], argparse.Namespace(dim=11, own=1)) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
p.add_argument_group('more').add_argument('-b', action='store_true')
assert outcome(p.parse_known_intermixed_args, ['a b', '-b', 'x=y'], None) == ({'b': True}, ['a b', 'x=y'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.set_defaults(a='5')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.set_defaults(extra='5')
assert outcome(p.parse_known_args, ['-', '--pool', 'a b'], None) == ({'a': '5', 'extra': '5'}, ['-', '--pool', 'a b'])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument('--a', '--dim-out', action='extend', dest='a', nargs='+')
assert outcome(p.parse_known_args, ['--ad'], None) == ({}, ['--ad'])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-ab', '--dim-out', action='store_true')
g.add_argument('--dim-out', action='append_const', const=3)
p.add_argument_group('more').add_argument('-a', action='append', nargs='+')
p.add_argument('-b', action='store', nargs='?', type=int, const='8', default=argparse.SUPPRESS)
p.add_argument('--a', action='count')
p.add_argument('--depth', action='store_true')
assert outcome(p.parse_known_args, ['-ab'], None) == ({'dim_out': True, 'a': None, 'depth': False}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-dim', action='append_const', const=3)
p.add_argument('p1', nargs='...', default=None)
p.add_argument_group('more').add_argument('-dim', action='store_true', dest='a', default=2)
p.set_defaults(extra=0)
assert outcome(p.parse_known_args, ['2', '-dim', '0.5', '2', '-dim', '7', '2'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'p1': ['2', '-dim', '0.5', '2', '-dim', '7', '2'], 'a': 2, 'extra': 0}, [])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
p.add_argument('--depth', action='store', required=True)
p.add_argument_group('more').add_argument('--dim', '--dim-out', action='store', nargs='+', default=None)
p.add_argument('p2')
p.add_argument('-a', action=Doubled, nargs='+', type=float, default=None)
assert outcome(p.parse_args, ['-a', '7', '2', '--dim'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--a', action='append_const', dest='a', const=3)
p.add_argument('--depth', action='store', nargs='*')
assert outcome(p.parse_known_args, ['--depth'], None) == ({'a': None, 'depth': []}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('-a', action='store', type=int, default=argparse.SUPPRESS)
base.set_defaults(dim=None)
base.add_argument_group('more').add_argument('-a', action=argparse.BooleanOptionalAction, default=2)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('--depth', action='append_const', const=3, default=[0])
assert outcome(p.parse_known_args, [], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'a': 2, 'depth': [0]}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-dim', action='append_const', const=3)
assert outcome(p.parse_known_args, ['-'], None) == ({'dim': None}, ['-'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(dim=0)
p.add_argument('-ab', action='append_const', const=3)
p.add_argument('p2', type=int, choices=[1, 2, '1'])
verbs = p.add_subparsers(required=1)
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
q.add_argument('-x', action='extend', nargs='+', default=[0])
q.add_argument('--dim-out', action='count')
assert outcome(p.parse_known_args, ['-ab', '--', 'fit', '-x', '2', '2'], argparse.Namespace(dim=11, own=1)) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-a', action='store_true', default=2)
g.add_argument('-x', action='store_true', default=2)
p.add_argument('-x', '--a', action='store', type=float, default=argparse.SUPPRESS)
assert outcome(p.parse_known_intermixed_args, ['1', '-x', '-2.5', '2'], None) == ({'a': -2.5}, ['1', '2'])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
p.set_defaults(a=4)
assert outcome(p.parse_args, [], None) == {'a': 4}

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
p.add_argument('p0', nargs='...', type=float, default=None)
assert outcome(p.parse_known_args, ['-abx', '-x', '--a', '2'], None) == ({'p0': [2.0]}, ['-abx', '-x', '--a'])

p = Lenient(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument('p0', nargs='*')
p.add_argument_group('more').add_argument('--depth', action='store', type=float, choices=[1, 2, '1'], default='5')
p.add_argument_group('more').add_argument('-x', action='extend', nargs='+')
assert outcome(p.parse_known_args, [], None) == ({'depth': 5.0}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('--pool', action='store_true', default=2)
base.add_argument('base1', nargs='...', type=float)
base.set_defaults(extra=4)
base.add_argument('base3', nargs='+', default='5')
p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9, parents=[base])
p.add_argument('--dim', action='store_const', const=3)
p.set_defaults(extra=None)
p.add_argument('--dim', action='append', nargs='+')
p.add_argument_group('more').add_argument('-a', action='store', type=int, default=0)
assert outcome(p.parse_args, [''], None) == {'pool': 2, 'base1': [], 'base3': [''], 'dim': 9, 'a': 0, 'extra': None}

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('p0', type=int, choices=[1, 2, '1'])
p.add_argument('-b', action='store', nargs=1, type=float)
p.add_argument_group('more').add_argument('-d', '--pool', action='store', default=4)
assert outcome(p.parse_known_args, ['-d', '-', '2'], None) == ({'p0': 2, 'b': None, 'pool': '-'}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--pool', '-ab', action='store_false', default=2)
p.add_argument_group('more').add_argument('-a', action='store_true', default=2, required=True)
p.add_argument('p2', nargs='+', default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-a', action=argparse.BooleanOptionalAction)
assert outcome(p.parse_args, ['-a', '-2.5'], None) == {'pool': 2, 'a': True, 'p2': ['-2.5']}

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('--a', action='store_true', default=2)
base.add_argument('base1', nargs=2, type=int)
base.add_argument_group('more').add_argument('-x', action='store_true')
base.add_argument('base3', nargs='...', default=None)
p = Lenient(conflict_handler='resolve', parents=[base])
p.add_argument('--pool', action='store_true')
assert outcome(p.parse_known_args, [], None) == 'refused'

p = Lenient(conflict_handler='resolve', argument_default=9)
p.set_defaults(dim=4)
p.add_argument('p1', nargs='*', type=float, default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-ab', '-dim', action='extend', nargs='+', default=[0])
assert outcome(p.parse_known_args, ['-di', '1'], None) == ({'ab': [0, '1'], 'dim': 4}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--depth', action='store_false', default=2)
p.add_argument_group('more').add_argument('p1', default=4)
p.add_argument_group('more').add_argument('--pool', action='store', type=int, default=0)
p.add_argument_group('more').add_argument('p3', type=int)
assert outcome(p.parse_known_args, ['1', '--depth', '7', '2'], None) == ({'depth': False, 'p1': '1', 'pool': 0, 'p3': 7}, ['2'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('--dim', '--dim-out', action=Doubled, nargs=2, type=float)
base.add_argument_group('more').add_argument('--dim-out', action='store', type=int, default=0)
base.add_argument('--dim', action='store', nargs=1)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument_group('more').add_argument('--a', action=argparse.BooleanOptionalAction)
assert outcome(p.parse_known_intermixed_args, ['--no-', '2', '--no-a', '1', '--no-', '3'], None) == ({'dim_out': 0, 'dim': None, 'a': False}, ['2', '1', '3'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim', action='store_false')
p.add_argument_group('more').add_argument('--dim-out', '-b', action=Doubled, type=float)
p.add_argument('p2', type=float, choices=[1, 2, '1'], default=None)
p.set_defaults(dim='5')
assert outcome(p.parse_args, ['--dim-out', '3', '--dim-ou', '7', '--dim=-1', '-b=3'], argparse.Namespace(dim=11, own=1)) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-d', action='store_true')
assert outcome(p.parse_known_args, [], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=True)
g.add_argument('-a', '--depth', action='store')
g.add_argument('--pool', '--a', action='store_true')
base.set_defaults(dim=4)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-b', action=Doubled, nargs='?', const='8', default=None)
g.add_argument('--pool', '--depth', action='store', nargs='*', type=float, default=0)
p.add_argument_group('more').add_argument('p0')
assert outcome(p.parse_known_args, ['--depth=1', '2'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-dim', '-ab', action='store_true', default=2)
p.add_argument('--depth', action=argparse.BooleanOptionalAction)
p.add_argument('p2', nargs='*', type=int)
p.add_argument_group('more').add_argument('-b', action=argparse.BooleanOptionalAction, default=2)
assert outcome(p.parse_known_intermixed_args, ['--depth', '2', '2'], None) == ({'dim': 2, 'depth': True, 'p2': [2, 2], 'b': 2}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=False)
g.add_argument('-d', action='store', type=int)
g.add_argument('-ab', '--depth', action='store', nargs='+')
base.add_argument('-x', action='store', nargs='+', type=float)
base.add_argument_group('more').add_argument('--a', action='store', default=argparse.SUPPRESS, required=True)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-a', action='store', nargs='...', type=float, default='5')
g.add_argument('--pool', action='extend', nargs='+')
p.add_argument('p0')
p.add_argument_group('more').add_argument('--pool', action='store')
p.add_argument('p2')
p.add_argument('-ab', action='store', nargs='...', default=4)
assert outcome(p.parse_known_args, ['-x', 'x=y', '2', '3'], None) == 'refused'

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('--a', action='store', default=4)
base.add_argument('-a', action=argparse.BooleanOptionalAction)
base.add_argument('-dim', action='store', dest='a', nargs=2, type=int, default=argparse.SUPPRESS)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('--depth', action='store_false', dest='dim')
assert outcome(p.parse_known_intermixed_args, ['-dim', '1', '2', '--depth7', '--a', '1'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'a': '1'}, ['--depth7'])

p = Lenient(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--pool', action='store')
assert outcome(p.parse_known_args, ['--pool'], None) == 'refused'

p = Lenient(conflict_handler='resolve', argument_default=9)
p.add_argument('-d', action='store', nargs='+', type=float, default=4)
p.add_argument_group('more').add_argument('--a', action='store_true')
assert outcome(p.parse_args, [], None) == {'d': 4, 'a': 9}

p = argparse.ArgumentParser(conflict_handler='resolve', allow_abbrev=False)
p.add_argument('--dim', action='store', nargs='?', default=None)
p.set_defaults(dim='5')
assert outcome(p.parse_known_args, ['1'], None) == ({'dim': '5'}, ['1'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=False)
g.add_argument('--pool', '-d', action='store', nargs='?', type=float, const=6, default=None)
g.add_argument('--dim', action='count')
base.add_argument_group('more').add_argument('--pool', '--dim', action='store', nargs=1, default=0)
base.add_argument('-x', '-b', action='store_false')
base.add_argument('-d', '-b', action='store_true')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-a', action='append', nargs='+')
g.add_argument('--dim-out', '-d', action='append_const', dest='a', const=3)
p.add_argument('--a', action=argparse.BooleanOptionalAction, dest='dim')
p.add_argument('--dim-out', action='store', nargs='?', const='8', default=4)
assert outcome(p.parse_known_args, ['-', 'one', '-', '1', '-d', '7'], None) == ({'pool': 0, 'x': True, 'd': False, 'a': [3], 'dim': None, 'dim_out': 4}, ['-', 'one', '-', '1', '7'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim', '--dim-out', action='append_const', const=3)
p.add_argument('-ab', action='store_const', const=3)
p.add_argument('-x', '--pool', action='append', nargs='+')
assert outcome(p.parse_known_args, ['--dim-out2', '-x', '7', '2'], None) == ({'dim': None, 'ab': None, 'pool': [['7', '2']]}, ['--dim-out2'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('base0', nargs='?', type=int, const='8', default='5')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('-b', action='store', nargs='...', type=int)
p.add_argument('--depth', action=argparse.BooleanOptionalAction)
p.add_argument('-ab', '-x', action='store_true', default=2)
p.add_argument('-x', action='extend', dest='dim', nargs='+')
assert outcome(p.parse_known_args, [], None) == ({'base0': 5, 'b': None, 'depth': None, 'ab': 2, 'dim': None}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('p0', nargs='?', type=int, const=6, default=0)
p.add_argument('-ab', '-a', action='append_const', const=3, default=[0])
assert outcome(p.parse_known_intermixed_args, [], None) == ({'p0': 0, 'ab': [0]}, [])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('p0', type=float)
assert outcome(p.parse_known_intermixed_args, ['-bd'], argparse.Namespace(dim=11, own=1)) == 'refused'

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('-a', action='store', nargs='+', default=0)
base.set_defaults(a=4)
base.add_argument('base2', type=float, choices=[1, 2, '1'])
base.set_defaults(a=4)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('-dim', '-ab', action='append', nargs='+')
p.add_argument('-b', '-a', action='store_true', default=2)
assert outcome(p.parse_args, ['1', '-dim=2'], None) == {'base2': 1.0, 'dim': [['2']], 'b': 2, 'a': 4}

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-x', action=argparse.BooleanOptionalAction)
g.add_argument('--pool', action='store_true')
p.add_argument('--dim', action='store_true', dest='dim')
assert outcome(p.parse_known_args, ['--pool', '1', '--di', '3'], argparse.Namespace(dim=11, own=1)) == ({'dim': True, 'own': 1, 'x': None, 'pool': True}, ['1', '3'])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-d', '--depth', action='append_const', const=3, default=[0])
g.add_argument('--dim-out', '-dim', action='store', type=float, default=4)
p.add_argument('--depth', '--a', action=Doubled, nargs='*', type=int, default=None)
p.add_argument('--dim-out', action='append', dest='dim', nargs='+')
verbs = p.add_subparsers(dest='verb', required=1)
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
q.add_argument_group('more').add_argument('--a', action='append_const', const=3)
assert outcome(p.parse_known_args, ['fit', '--a', '1', '--aa'], None) == ({'depth': [0], 'dim_out': 4, 'dim': None, 'verb': 'fit', 'a': [3]}, ['1', '--aa'])

p = argparse.ArgumentParser(conflict_handler='resolve', allow_abbrev=False)
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-b', '-a', action='extend', nargs='+')
g.add_argument('-b', action=argparse.BooleanOptionalAction)
p.add_argument('p0', type=int, default='5')
p.add_argument('--depth', action='store_true', default=2)
p.add_argument_group('more').add_argument('-x', '-ab', action='store_true', default=2)
assert outcome(p.parse_known_args, ['-b', '7', '2', '-', '-2.5'], None) == ({'b': True, 'p0': 7, 'depth': 2, 'x': 2}, ['2', '-', '-2.5'])

p = argparse.ArgumentParser(conflict_handler='resolve', allow_abbrev=False)
p.add_argument_group('more').add_argument('p0', default=0)
assert outcome(p.parse_known_args, ['--poolx'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('--dim', '--dim-out', action='store_true')
g.add_argument('-dim', action='store', dest='dim', nargs=2, default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-a', action='append_const', dest='a', const=3)
p.add_argument('-a', action='store_true')
p.set_defaults(depth='5')
assert outcome(p.parse_known_args, ['--dim-out1', '--dim'], argparse.Namespace(dim=11, own=1)) == ({'dim': True, 'own': 1, 'a': False, 'depth': '5'}, ['--dim-out1'])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('--pool', '-d', action='store', type=float)
g.add_argument('--dim', action='store', nargs='?', const='8')
p.add_argument_group('more').add_argument('-dim', '--dim-out', action='store', nargs=1, type=float, default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('--depth', action=Doubled)
p.add_argument('-dim', '--dim-out', action='store', nargs='+', type=int)
assert outcome(p.parse_known_intermixed_args, [], None) == ({'pool': 9, 'dim': 9, 'depth': 9, 'dim_out': 9}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--a', action='append_const', const=3)
assert outcome(p.parse_known_args, [], None) == ({'a': None}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-d', '--pool', action='store_false', dest='a')
p.add_argument('--dim-out', action='store_const', const=3)
p.add_argument('-a', action='store', default=4)
assert outcome(p.parse_known_args, ['--pool2', '--dim-outx', '--dim-out', '3', '2', '-d'], None) == ({'a': False, 'dim_out': 3}, ['--pool2', '--dim-outx', '3', '2'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--a', action=Doubled, nargs='...', default=None)
p.add_argument('--depth', '-b', action='store_false')
assert outcome(p.parse_args, ['--a', '--a=1'], None) == {'a': [['--a=1'], ['--a=1']], 'depth': True, 'spelling': '--a'}

p = Lenient(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
p.add_argument('--dim', action='append', nargs='+')
p.add_argument('-d', action='store', nargs=1, default=None)
assert outcome(p.parse_known_intermixed_args, ['2', '--dim3', '--dim=3', '--dim', '3'], None) == ({'d': None, 'dim': [['3'], ['3']]}, ['2', '--dim3'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('--a', action=Doubled, nargs='?')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('--dim-out', action='append', dest='a', nargs='+')
p.add_argument('-b', action='store_true')
assert outcome(p.parse_known_intermixed_args, [], None) == ({'a': None, 'b': False}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(a=4)
p.set_defaults(a=4)
verbs = p.add_subparsers(dest='verb')
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
g = q.add_mutually_exclusive_group(required=False)
g.add_argument('-b', action='extend', nargs='+', default=[0])
g.add_argument('-dim', action='store_false', dest='a')
q.add_argument('-ab', '-b', action='store_false', dest='dim')
q.add_argument('--dim', action='append_const', const=3, default=[0])
assert outcome(p.parse_known_args, ['fit', '-ab', '2', '-', '1', '-b', '3', '-dim'], None) == ({'verb': 'fit', 'a': False, 'dim': False}, ['2', '-', '1', '3'])

p = Lenient(conflict_handler='resolve')
p.add_argument('p0', nargs='?', default='5')
assert outcome(p.parse_known_args, ['-d', '-', '-b1', '--dim-out', '3', '-', '1'], None) == ({'p0': '-'}, ['-d', '-b1', '--dim-out', '3', '-', '1'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('--pool', action='store_false')
base.add_argument('-dim', '--a', action='append', nargs='+')
base.add_argument_group('more').add_argument('--a', '--dim', action='count', default=2)
base.add_argument('--a', action='append_const', const=3)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument_group('more').add_argument('-a', '--dim-out', action='store', nargs='*', type=int)
p.add_argument('-a', action=Doubled, dest='dim', type=float, choices=[1, 2, '1'], default=4)
p.add_argument_group('more').add_argument('--dim-out', action='store_const', const=3)
p.add_argument('-x', '-ab', action='store', dest='a', default=None)
assert outcome(p.parse_known_args, ['--dim-out', '-dim', '3', '2', '--a', '0.5', '2'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'pool': True, 'a': [['3', '2'], 3], 'dim_out': 3}, ['0.5', '2'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-d', action='store_false', dest='a')
p.add_argument_group('more').add_argument('-x', action='append', nargs='+')
assert outcome(p.parse_known_intermixed_args, [], None) == ({'a': True, 'x': None}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument_group('more').add_argument('-dim', action='store', nargs='*', type=int, default=None)
base.add_argument_group('more').add_argument('--a', action='extend', nargs='+')
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('p0', default=4)
p.add_argument('p1', nargs='*')
assert outcome(p.parse_known_intermixed_args, ['-dim', '2', '2', '--', '7', '-dim=2'], None) == ({'dim': [2, 2], 'a': None, 'p0': '7', 'p1': ['-dim=2']}, [])

p = Lenient(conflict_handler='resolve')
p.add_argument('--dim', action='store_true')
p.add_argument('-b', action='store_true', dest='a')
p.set_defaults(depth=4)
assert outcome(p.parse_known_args, ['-', '7'], None) == ({'dim': False, 'a': False, 'depth': 4}, ['-', '7'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-dim', action=Doubled, nargs=2)
p.add_argument('-d', action='store_true')
p.add_argument_group('more').add_argument('-a', action='extend', dest='dim', nargs='+')
assert outcome(p.parse_known_args, ['-a', '7', '-a', '7', '-a=7', '-dim'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--pool', '--dim-out', action='store', nargs='...', type=int)
assert outcome(p.parse_known_args, ['--pool', '1', '2'], None) == ({'pool': [1, 2]}, [])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
p.add_argument_group('more').add_argument('p0', nargs='...', default=None)
assert outcome(p.parse_known_args, ['--depthb'], None) == ({'p0': []}, ['--depthb'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim', action='append', nargs='+', default=[0])
assert outcome(p.parse_args, ['--di', '2', '--dimx', '--dim'], None) == 'refused'

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
g = base.add_mutually_exclusive_group(required=False)
g.add_argument('--pool', action='count', default=2)
g.add_argument('-dim', action='append_const', const=3)
base.add_argument('base0', default=argparse.SUPPRESS)
base.add_argument('--a', action='store', type=float)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('-ab', '--a', action='store', dest='a', default=None)
g.add_argument('-b', action='store', nargs='*', default=4)
p.set_defaults(a=0)
p.add_argument('p1')
assert outcome(p.parse_known_intermixed_args, ['3', '1', '--a', '1', '2'], None) == ({'pool': 2, 'dim': None, 'a': '1', 'b': 4, 'p1': '1', 'base0': '3'}, ['2'])

p = Lenient(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-b', action='count')
g.add_argument('--dim', action='store_true')
p.add_argument('p0', nargs='?', const='8', default=4)
p.add_argument('--a', action='append', nargs='+')
assert outcome(p.parse_args, ['--a', '1', '-ba'], None) == {'b': 1, 'dim': False, 'p0': 4, 'a': [['1']]}

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(dim=None)
assert outcome(p.parse_known_args, ['--depth', '3'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1}, ['--depth', '3'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim', action='store_const', const=3)
p.add_argument_group('more').add_argument('--a', action='count', default=2)
assert outcome(p.parse_known_args, ['--dim', '--dimd'], None) == ({'dim': 3, 'a': 2}, ['--dimd'])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('--dim', action='append_const', dest='dim', const=3, default=[0], required=True)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument('--depth', action='count', dest='a', default=2)
p.set_defaults(dim=None)
p.add_argument('-d', '--pool', action='store_true')
assert outcome(p.parse_known_intermixed_args, [], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('--dim-out', '--pool', action='store', nargs=1)
g.add_argument('--a', action='store', nargs='?', type=int)
p.set_defaults(extra=0)
assert outcome(p.parse_known_args, ['--a=2'], None) == ({'extra': 0, 'a': 2}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(depth=4)
assert outcome(p.parse_known_intermixed_args, ['--depth3', '-', '-1'], None) == ({'depth': 4}, ['--depth3', '-', '-1'])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-ab', action='store', dest='a', type=int)
g.add_argument('-d', action='store', type=int, default=argparse.SUPPRESS)
p.add_argument_group('more').add_argument('-d', action=argparse.BooleanOptionalAction)
assert outcome(p.parse_known_args, ['-', 'one', '-dx'], None) == ({'a': None, 'd': True}, ['-', 'one', '-x'])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=9)
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-a', action=argparse.BooleanOptionalAction)
g.add_argument('--dim', action='store')
p.add_argument('p0', type=int)
assert outcome(p.parse_known_args, ['-a', '1'], None) == ({'a': True, 'dim': 9, 'p0': 1}, [])

base = argparse.ArgumentParser(add_help=False, conflict_handler='resolve')
base.add_argument('-x', action='store', nargs='*', default=0)
p = argparse.ArgumentParser(conflict_handler='resolve', parents=[base])
p.add_argument_group('more').add_argument('--pool', '--dim-out', action='store', type=int, default=argparse.SUPPRESS)
p.add_argument('-x', action='append', nargs='+', default=[0])
assert outcome(p.parse_known_args, ['-x', '1', '-x', '2', '--pool', '1'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'x': [0, ['1'], ['2']], 'pool': 1}, [])

p = argparse.ArgumentParser(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('--pool', action='append', nargs='+')
g.add_argument('--dim-out', action='store', type=int)
p.add_argument_group('more').add_argument('-ab', action='count')
p.add_argument_group('more').add_argument('p1', nargs='...', default=None)
p.add_argument('-b', action='store', nargs='*', type=int)
verbs = p.add_subparsers(dest='verb', required=1)
q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')
q.add_argument_group('more').add_argument('-dim', action='store_const', const=3)
q.add_argument_group('more').add_argument('--dim', action='store')
q.add_argument('-x', action=Doubled, nargs='+', type=int, default=4)
q.set_defaults(depth=4)
assert outcome(p.parse_known_args, ['--pool', '1', '-b', '2', '-b=7', 'f', '-dim', '7', '-dim=1', '1'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--dim-out', action='append', nargs='+')
p.add_argument('--depth', '--a', action='store_false')
assert outcome(p.parse_args, ['--ax=y', '--depth', '3', '1', '--a', '2'], argparse.Namespace(dim=11, own=1)) == 'refused'

p = Lenient(conflict_handler='resolve')
p.add_argument_group('more').add_argument('p0', type=float)
p.add_argument('--dim-out', action='store', type=int)
assert outcome(p.parse_known_intermixed_args, ['--dim-out', '2', '2'], None) == ({'p0': 2.0, 'dim_out': 2}, [])

p = Lenient(conflict_handler='resolve', argument_default=argparse.SUPPRESS)
g = p.add_mutually_exclusive_group(required=False)
g.add_argument('-d', action='store', nargs='+', type=int)
g.add_argument('-x', action='store', nargs='+')
p.add_argument('-d', '--pool', action='store', type=int)
assert outcome(p.parse_known_args, ['-d=7'], None) == ({'pool': 7}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-x', action='append', nargs='+')
p.add_argument('-a', action='store', default=argparse.SUPPRESS)
p.add_argument('--depth', '-dim', action='store', type=float)
p.add_argument('--a', '--depth', action='append', nargs='+', default=[0])
assert outcome(p.parse_known_intermixed_args, ['-a', '2', '7'], None) == ({'x': None, 'depth': None, 'a': '2'}, ['7'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-x', action=argparse.BooleanOptionalAction)
p.add_argument('-x', action='count', default=2, required=True)
p.add_argument('-dim', '--a', action='store', nargs='?', const='8', default=argparse.SUPPRESS, required=True)
p.add_argument_group('more').add_argument('-dim', '-b', action='count')
assert outcome(p.parse_known_args, ['3'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(depth=4)
p.add_argument_group('more').add_argument('--dim', '-x', action='store_true')
p.set_defaults(depth='5')
p.add_argument_group('more').add_argument('--pool', '-dim', action='store_true')
assert outcome(p.parse_known_args, ['--dim', '3', '2', '3', '-dim', '2', '2', '2'], None) == ({'dim': True, 'pool': True, 'depth': '5'}, ['3', '2', '3', '2', '2', '2'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-a', action='append', nargs='+', default=[0])
p.add_argument('--dim', '--a', action='store', type=float, default=None)
assert outcome(p.parse_known_args, ['--di', '1', '-a=x=y', '--dim', '3', '--a', '-2.5'], None) == ({'a': [0, ['x=y']], 'dim': -2.5}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
g = p.add_mutually_exclusive_group(required=True)
g.add_argument('--dim-out', action='append_const', const=3, default=[0])
g.add_argument('-x', '--depth', action='store_const', const=3)
p.add_argument('-ab', '-x', action='extend', nargs='+')
p.add_argument('-a', action='store_true')
assert outcome(p.parse_known_intermixed_args, ['--depth', '2', '2'], None) == ({'dim_out': [0], 'depth': 3, 'ab': None, 'a': False}, ['2', '2'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.set_defaults(depth=None)
p.add_argument('-d', action='count')
assert outcome(p.parse_known_args, [], None) == ({'d': None, 'depth': None}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('p0', nargs='+')
p.add_argument('p1')
p.add_argument('--a', '-d', action='append', nargs='+')
assert outcome(p.parse_known_args, ['-d3', '--', '1', '-1', '-dx'], None) == ({'p0': ['1', '-1'], 'p1': '-dx', 'a': [['3']]}, [])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('--dim-out', action='store_false', default=2)
assert outcome(p.parse_args, ['--dim-outb', '--dim-out', '1'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument('-d', action='store', nargs='...', type=float, default=argparse.SUPPRESS)
p.add_argument('--pool', action='store', dest='a')
p.add_argument_group('more').add_argument('-x', '--dim', action='append', nargs='+')
assert outcome(p.parse_known_intermixed_args, ['-d', '7', '2', '--pool', '1', '--poo', '7'], None) == 'refused'

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('-b', '--dim-out', action='store_true')
p.add_argument_group('more').add_argument('--dim-out', action='store_const', const=3)
assert outcome(p.parse_known_args, ['--dim-out', '3', '2', '--dim-out', 'a b', '--dim-out', '1'], argparse.Namespace(dim=11, own=1)) == ({'dim': 11, 'own': 1, 'dim_out': 3}, ['3', '2', 'a b', '1'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('--depth', action='store', default=0)
p.set_defaults(dim=4)
p.set_defaults(extra=0)
assert outcome(p.parse_known_args, ['--dept', '3', '--deptha', '--depthd'], None) == ({'depth': '3', 'dim': 4, 'extra': 0}, ['--deptha', '--depthd'])

p = argparse.ArgumentParser(conflict_handler='resolve')
p.add_argument_group('more').add_argument('p0', nargs='?', type=float, const=6)
assert outcome(p.parse_known_args, ['-d', '3', '2'], None) == ({'p0': 3.0}, ['-d', '2'])
