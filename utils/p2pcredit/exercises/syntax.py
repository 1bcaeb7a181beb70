"""What a cell's code defines and uses, found without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_RUNS_ITS_CODE = ("time", "capture", "prun")  # magics whose code sets the notebook's own names
_OPTIONS = re.compile(r"\A(?:(?:-[lsTD] +\S+|--?[A-Za-z][\w-]*) +)+")  # of those magics
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def statements(source: str) -> list[ast.stmt]:
    """Parse a cell as IPython reads it. A cell that cannot be parsed has no statements.

    >>> [ast.unparse(node) for node in statements("%%time\\nx = %time 1 + 2")]
    ['x = 1 + 2']
    """
    with warnings.catch_warnings(action="ignore"), suppress(*_UNREADABLE):
        try:
            tree = ast.parse(source)
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            source = TransformerManager().transform_cell(source)
            tree = ast.parse(source)
        return (_Unwrap().visit(tree) if "_magic(" in source else tree).body
    return []


class _Unwrap(ast.NodeTransformer):
    """Puts the code that a magic runs in place of the call that IPython makes of the magic."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return _inside_magic(node.value) or node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _inside_magic(node):
            case [ast.Expr(value)]:
                return value
        return node


def _inside_magic(call: ast.expr) -> list[ast.stmt]:
    match call:
        case ast.Call(
            ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
            [ast.Constant(magic), *_, ast.Constant(str(code))],
        ) if magic in _RUNS_ITS_CODE:
            return statements(_OPTIONS.sub("", code))
    return []


def defined_names(nodes: Iterable[ast.AST]) -> list[str]:
    """List the global names that this code binds, in order.

    >>> defined_names(statements("import numpy as np\\na, b = 1, [c for c in 'xy']"))
    ['np', 'a', 'b']
    """
    names = []
    for node in _outside_scopes(nodes):
        if isinstance(node, _DEFINITIONS):
            names.append(node.name)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
    return list(dict.fromkeys(names))


@lru_cache(maxsize=1024)  # a session asks again and again about the cells that it has run
def assigned_names(source: str) -> tuple[str, ...]:
    """List the global names that a cell binds, other than by importing."""
    found = statements(source)
    return tuple(defined_names(n for n in found if not isinstance(n, ast.Import | ast.ImportFrom)))


def used_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that this code reads, less those local to its functions and loops."""
    names: set[str] = set()
    for node in _outside_scopes(nodes):
        if isinstance(node, _SCOPES):
            inner = {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}
            names |= inner - local_names(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
    return names


def local_names(scope: ast.AST) -> set[str]:
    """Return the names that belong to a function, class or comprehension, or to one inside it."""
    inner = list(ast.walk(scope))
    local = {child.arg for child in inner if isinstance(child, ast.arg)}
    local |= {c.id for c in inner if isinstance(c, ast.Name) and isinstance(c.ctx, ast.Store)}
    return local.difference(*(child.names for child in inner if isinstance(child, ast.Global)))


@lru_cache(maxsize=1024)
def texts(source: str) -> list[str]:
    """Spell a cell's statements in one way, so that layout and comments make no difference."""
    with suppress(RecursionError):  # nested too deeply to be written out
        return [ast.unparse(node) for node in statements(source)]
    return []


def imports(source: str) -> list[str]:
    """Return a cell's top-level import statements."""
    found = statements(source)
    return [ast.unparse(node) for node in found if isinstance(node, ast.Import | ast.ImportFrom)]


def written_names(node: ast.stmt) -> set[str]:
    """Return the names that a statement binds, or changes as ``x[i] = ...`` does."""
    stores = (
        child
        for child in _outside_scopes([node])
        if isinstance(child, ast.Subscript | ast.Attribute) and isinstance(child.ctx, ast.Store)
    )
    return {*defined_names([node]), *filter(None, map(root_name, stores))}


def root_name(node: ast.expr) -> str | None:
    """Return ``x`` for ``x``, ``x[i]`` or ``x.loc[i]``, and None for anything else."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _outside_scopes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _SCOPES):
            pending += list(ast.iter_child_nodes(node))[::-1]


def blank_answer(solution: str, names: list[str]) -> str:
    """Write the cell that a student fills in: each of ``names``, with its work removed.

    >>> print(blank_answer("def double(x):\\n    return 2 * x\\nn = double(2)", ["double", "n"]))
    def double(x):
        raise NotImplementedError
    <BLANKLINE>
    <BLANKLINE>
    n = ...
    """
    functions = {n.name: n for n in statements(solution) if isinstance(n, ast.FunctionDef)}
    lines = []
    for name in names:
        if function := functions.get(name):
            docstring = function.body[:1] if ast.get_docstring(function) else []
            function.body = docstring + statements("raise NotImplementedError")
            lines.append(f"\n\n{ast.unparse(function)}\n\n")
        else:
            lines.append(f"{name} = ...")
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip()
