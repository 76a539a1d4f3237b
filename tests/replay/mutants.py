"""Makes every small slip of certain kinds in a program, one at a time."""

import ast
from typing import NamedTuple

OTHER_OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
OTHER_ROUNDINGS = [
    "toward_zero({0}, {1})",
    "-(-({0}) // ({1}))",
    "(2 * ({0}) + ({1})) // (2 * ({1}))",
]
PRELUDE = """
def toward_zero(a, b):
    return -(-a // b) if a < 0 else a // b
"""


class Mutant(NamedTuple):
    line: str  # the name of the function, and the line as it reads with the slip
    definition: str  # the function or table that holds the slip


def changed(node, **fields):
    return ast.unparse(type(node)(**vars(node) | fields))


def slips(node, parent):
    """What might be written in place of a node."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(node, op=other()) for other in OTHER_OPERATORS.get(type(node.op), []))
    match node:
        case ast.Constant(0) if isinstance(parent, ast.Compare):
            pass  # The comparison's own slips move this boundary.
        case ast.Constant(int(value)):
            yield from (str(value - 1), str(value + 1))
        case ast.BinOp(left, ast.FloorDiv(), right):
            yield from (way.format(*map(ast.unparse, (left, right))) for way in OTHER_ROUNDINGS)
        case ast.BinOp(left, ast.Mod()) | ast.UnaryOp(_, left):
            yield ast.unparse(left)
        case ast.Compare(_, operators):
            for index, operator in enumerate(operators):
                for other in OTHER_OPERATORS[type(operator)]:
                    yield changed(node, ops=[*operators[:index], other(), *operators[index + 1 :]])
        case ast.BoolOp(_, values):
            yield from (changed(node, values=[v for v in values if v is not out]) for out in values)
        case ast.Call(ast.Name("abs" | "min" | "max" | "clamp"), arguments):
            yield from map(ast.unparse, arguments)
        case ast.Assign() | ast.AugAssign() | ast.Expr() if isinstance(parent, ast.stmt):
            yield f"pass  # {ast.unparse(node)}"
    if node is getattr(parent, "test", None):
        yield from ("True", "False")


def mutants(source):
    lines = source.splitlines()
    for definition in ast.parse(source).body:
        name = getattr(definition, "name", "table")
        span = slice(definition.lineno - 1, definition.end_lineno)
        for parent in ast.walk(definition):
            for node in ast.iter_child_nodes(parent):
                for slip in slips(node, parent):
                    at = node.lineno - 1  # No expression of the listings spans two lines.
                    slip = f"({slip})" if isinstance(node, ast.expr) else slip
                    line = lines[at][: node.col_offset] + slip + lines[at][node.end_col_offset :]
                    whole = [*lines[:at], line, *lines[at + 1 :]][span]
                    yield Mutant(f"{name}: {line.strip()}", "\n".join(whole))
