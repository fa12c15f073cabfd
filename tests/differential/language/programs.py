"""Generates programs from grammar.txt, writes them out for each way of running, and shrinks them."""

import ast
import random
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

Files = dict[str, str]

REFERENCE = re.compile(r"\$([a-z_]+)(@?)")
VARIABLE = re.compile(r"[ildofctmvg]\d")
DEPTH = 7


@dataclass(frozen=True)
class Rule:
    text: str
    weight: int


@cache
def grammar() -> dict[str, list[Rule]]:
    sections: dict[str, list[Rule]] = {}
    rules: list[Rule] = []
    for line in Path(__file__).with_name("grammar.txt").read_text().splitlines():
        if header := re.fullmatch(r"\[([a-z][a-z_ /.]*)\]", line):
            rules = sections[header[1]] = []
        elif line.startswith("| "):
            rules[-1] = replace(rules[-1], text=f"{rules[-1].text}\n{line[2:]}")
        elif weighted := re.fullmatch(r"(\d+)\* (.*)", line):
            rules.append(Rule(weighted[2], int(weighted[1])))
        elif line and not line.startswith("#"):
            rules.append(Rule(line, 1))
    return sections


@cache
def fits(text: str, depth: int) -> bool:
    """Whether `text` can be expanded in full within `depth` levels."""
    return all(
        depth > 0 and any(fits(rule.text, depth - 1) for rule in grammar()[name])
        for name, _ in REFERENCE.findall(text)
    )


def expand(name: str, chance: random.Random, depth: int) -> str:
    rules = [rule for rule in grammar()[name] if fits(rule.text, depth)]
    (rule,) = chance.choices(rules, [rule.weight for rule in rules])
    shared: dict[str, str] = {}

    def substitute(reference: re.Match[str]) -> str:
        text = expand(reference[1], chance, depth - 1)
        text = shared.setdefault(reference[1], text) if reference[2] else text
        line = rule.text[: reference.start()].rpartition("\n")[2]
        return text.replace("\n", "\n" + line[: len(line) - len(line.lstrip())])

    return REFERENCE.sub(substitute, rule.text)


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope, without the bodies of the definitions in it."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            yield from own_nodes(child)


def declare_outer_variables(scope: ast.AST, enclosing: frozenset[str] = frozenset()) -> None:
    """Makes each function assign the program's variables, unless a parameter has their name."""
    nodes = list(own_nodes(scope))
    if isinstance(scope, ast.FunctionDef):
        parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        bound |= {node.name for node in nodes if isinstance(node, ast.MatchAs) and node.name}
        outer = {name for name in bound - parameters if VARIABLE.fullmatch(name)}
        if names := sorted(outer & enclosing):
            scope.body.insert(0, ast.Nonlocal(names))
        if names := sorted(outer - enclosing):
            scope.body.insert(0, ast.Global(names))
        enclosing |= parameters
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            declare_outer_variables(node, enclosing)


@dataclass(frozen=True)
class Program:
    """`show(n)` marks what is compared, and `INPUTS` stands for the inputs."""

    files: Files
    inputs: tuple[int, ...]

    @staticmethod
    def generate(seed: int) -> "Program":
        chance = random.Random(seed)
        files = {}
        for name in grammar():
            if name.startswith("file "):
                tree = ast.parse(expand(name, chance, DEPTH))
                declare_outer_variables(tree)
                files[name.removeprefix("file ")] = ast.unparse(tree)
        return Program(files, tuple(chance.randrange(4) for _ in range(3)))

    def written(self, *, prints: bool, hides: bool) -> Files:
        """With `prints`, each shown integer is printed. Otherwise, outside functions, it is the
        length of an array in a variable of its own."""
        inputs = [
            f"int(os.environ['H{position}'])" if hides else str(value)
            for position, value in enumerate(self.inputs)
        ]
        tree = ast.parse(self.files["main.py"].replace("INPUTS", f"({', '.join(inputs)})"))
        for number, node in enumerate(own_nodes(tree)):
            if isinstance(node, ast.Name) and node.id == "show" and not prints:
                node.id = f"SHOWN_{number}"
        main = re.sub(r"SHOWN_(\d+)\(", r"shown_\1 = np.zeros(", ast.unparse(tree))
        main = main.replace("show(", "print(" if prints else "(")
        imports = ("import os\n" if "os." in main else "") + (
            "" if prints else "import numpy as np\n"
        )
        return {**self.files, "main.py": imports + main}


def simplify(node: ast.AST, is_accepted: Callable[[], bool]) -> None:
    """Tries each replacement of each child of `node`, and keeps those that are accepted."""

    def attempt(field: str, simpler: object) -> bool:
        before = getattr(node, field)
        setattr(node, field, simpler)
        if not (is_kept := is_accepted()):
            setattr(node, field, before)
        return is_kept

    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.expr):
            any(attempt(field, simpler) for (simpler,) in replacements(value))
        for position in reversed(range(len(value) if isinstance(value, list) else 0)):
            items = getattr(node, field)
            any(
                attempt(field, [*items[:position], *simpler, *items[position + 1 :]])
                for simpler in replacements(items[position])
            )


def replacements(node: object) -> Iterator[Sequence[ast.AST]]:
    if isinstance(node, ast.stmt | ast.excepthandler | ast.match_case | ast.keyword | ast.alias):
        yield []
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
        blocks = [getattr(node, field, []) for field in ("body", "orelse", "finalbody")]
        yield from filter(None, blocks)
    if isinstance(node, ast.expr) and not isinstance(node, ast.Constant | ast.Name):
        yield [ast.Constant(1)]
        yield from ([part] for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))


def separated(text: str) -> str:
    """`a, b = x, y` as two statements, where the names are the program's first."""

    def split(line: str) -> str:
        match ast.parse(line).body if re.match(r"[ildocf]0, .*= ", line) else []:
            case [ast.Assign([ast.Tuple(names)], ast.Tuple(values))] if len(names) == len(values):
                pairs = zip(map(ast.unparse, names), map(ast.unparse, values), strict=True)
                return "\n".join(f"{name} = {value}" for name, value in pairs)
        return line

    return "\n".join(map(split, text.splitlines()))


def shrink(program: Program, still_fails: Callable[[Program], bool]) -> Program:
    """Drops files and statements and simplifies expressions, for as long as the fault stays."""

    def accepts(files: Files) -> bool:
        nonlocal program
        if files == program.files or not still_fails(replace(program, files=files)):
            return False
        program = replace(program, files=files)
        return True

    def rewrite(path: str, tree: ast.Module) -> bool:
        for node in ast.walk(tree):
            if getattr(node, "body", None) == [] and node is not tree:
                return False
        text = ast.unparse(tree)
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(text, path, "exec")
        except SyntaxError:
            return False
        return accepts({**program.files, path: text})

    def shrink_file(path: str) -> None:
        tree = ast.parse(program.files[path])
        pending: list[ast.AST] = [tree]
        while pending:
            node = pending.pop(0)
            simplify(node, lambda: rewrite(path, tree))
            pending.extend(ast.iter_child_nodes(node))

    accepts({"main.py": program.files["main.py"]})
    accepts({**program.files, "main.py": separated(program.files["main.py"])})
    before = None
    while before != program:
        before = program
        for path in list(program.files):
            others = {name: text for name, text in program.files.items() if name != path}
            if path == "main.py" or not accepts(others):
                shrink_file(path)
    return program
