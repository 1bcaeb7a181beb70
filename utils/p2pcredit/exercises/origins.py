"""Follow a notebook's code, without running it, to find what goes into each of its values.

Only what flows into an answer counts, so a student may call a forbidden function to compare.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from p2pcredit.exercises import syntax

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_CHANGES = ("add", "append", "extend", "insert", "pop", "remove", "setdefault", "sort", "update")
_FITS = ("fit", "fit_predict", "fit_transform", "partial_fit")
_SHOWS = ("print", "display")
_SEED_NAME = re.compile(r"seed$|^random(_?state)?$|^default_rng$", re.IGNORECASE)
_MAX_STEPS = 5_000  # for one cell; loops and calls are followed again and again


@dataclass(frozen=True)
class Origins:
    """What a value was made from.

    ``names`` are the notebook's names that it read, and ``unset`` those that had no value then.
    ``modules`` were imported for it. The rest come from the student's own code: the functions that
    it ``calls``, its ``constants``, the ``seeds`` written as numbers, and the names it ``sets``.
    """

    names: frozenset[str] = frozenset()
    unset: frozenset[str] = frozenset()
    modules: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    constants: frozenset[Any] = frozenset()
    seeds: frozenset[tuple[str, int]] = frozenset()
    sets: frozenset[str] = frozenset()

    def __or__(self, other: "Origins") -> "Origins":
        return Origins(*map(frozenset.union, vars(self).values(), vars(other).values()))

    def first_call(self, names: Iterable[str]) -> str | None:
        """Return the first of these functions that was called."""
        return next((name for name in names if name in self.calls), None)


_NOTHING = Origins()


def _origins(**found: Iterable[Any]) -> Origins:
    return Origins(**{kind: frozenset(items) for kind, items in found.items()})


def _entry(name: str, key: str | None = None) -> str:
    """Spell a name for what ``name`` holds under one key, or with None for what all keys share."""
    return f"{name}[{key!r}]"


def _looked_up(node: ast.AST) -> tuple[ast.Name, str] | None:
    """Return the two halves of ``results["mine"]``, and None for anything else."""
    match node:
        case ast.Subscript(ast.Name() as holder, ast.Constant(str(key))):
            return holder, key
    return None


@dataclass
class _Scope:
    """The notebook's top level, or one call of a function."""

    given: bool
    local: set[str] = field(default_factory=set)
    returned: Origins = _NOTHING
    changed: Origins = _NOTHING  # what it put into its arguments


class Trace:
    """The origins of a notebook's values, after the cells that it has followed so far.

    >>> trace = Trace()
    >>> trace.follow("from math import fsum as add\\nmine = 1 + 2\\ntheirs = add([1, 2])")
    >>> [trace.origins(name).first_call(["fsum"]) for name in ("mine", "theirs")]
    [None, 'fsum']
    """

    def __init__(self) -> None:
        self.given_variables: set[str] = set()
        self._values: dict[str, Origins] = {}
        self._columns: dict[str, Origins] = {}  # those that the student adds to a given table
        self._keys: dict[str, set[str]] = defaultdict(set)  # under which each name holds values
        self._definitions: dict[str, tuple[_Definition, bool]] = {}
        self._imported: set[str] = set()
        self._methods: set[str] = set()
        self._calling: set[str] = set()
        self._scope, self._steps = _Scope(given=False), 0

    def follow(self, source: str, *, given: bool = False) -> None:
        """Take in one cell. What a ``given`` cell calls or spells out is not the student's."""
        self._scope, self._steps = _Scope(given), 0
        with suppress(RecursionError):
            self._block(syntax.statements(source), _NOTHING)

    def origins(self, *expressions: str) -> Origins:
        """Return what the values of these expressions would be made from now."""
        self._scope, self._steps, found = _Scope(given=False), 0, _NOTHING
        with suppress(RecursionError):
            for name in syntax.used_names(map(ast.parse, expressions)):
                found |= self._read(name)
        return found

    def _block(self, nodes: list[ast.stmt], control: Origins) -> None:
        """Follow statements, whose running at all depends on ``control``."""
        for node in nodes:
            self._steps += 1
            if self._steps < _MAX_STEPS:
                self._statement(node, control)

    def _statement(self, node: ast.stmt, control: Origins) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._bind(node.name, self._value(*node.decorator_list))
                self._definitions[node.name] = node, self._scope.given
                if isinstance(node, ast.ClassDef):
                    self._methods.update(syntax.defined_names(node.body))
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, control)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value, control)
            case ast.AugAssign(target, _, value):
                self._store(target, self._value(target, value) | control)
            case ast.Return(ast.expr() as value) | ast.Expr(
                ast.Yield(ast.expr() as value) | ast.YieldFrom(value)
            ):
                self._scope.returned |= self._value(value) | control
            case ast.Expr(value):
                self._discard(value, self._value(value) | control)
            case ast.For(target, items, body, rest):
                control |= self._value(items)
                self._store(target, control)
                self._block([*body, *body, *rest], control)  # one round feeds the next
            case ast.While(test, body, rest):
                self._block([*body, *body, *rest], control | self._value(test))
            case ast.With(items, body):
                for item in items:
                    if item.optional_vars:
                        self._assign(item.optional_vars, item.context_expr, control)
                self._block(body, control)
            case ast.If(test, body, rest):
                self._either([body, rest], control | self._value(test))
            case ast.Try(body, handlers, rest, final):
                self._either([body + rest, *(handler.body for handler in handlers)], control)
                self._block(final, control)
            case ast.Match(subject, cases):
                self._either([case.body for case in cases], control | self._value(subject))

    def _either(self, branches: list[list[ast.stmt]], control: Origins) -> None:
        before = self._values
        after: dict[str, Origins] = {}
        for branch in branches:
            self._values = dict(before)
            self._block(branch, control)
            for name, found in self._values.items():
                known = after.setdefault(name, found)
                after[name] = found if known is found else known | found
        self._values = after

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module = (getattr(node, "module", None) or alias.name).partition(".")[0]
            (name,) = syntax.defined_names([alias])
            self._values[name] = _origins(modules=[module], calls=alias.name.split(".")[-1:])
            self._definitions.pop(name, None)
            self._imported.add(name)

    def _assign(self, target: ast.expr, value: ast.expr, control: Origins) -> None:
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                found = [self._value(one) | control for one in values]
                for one, origins in zip(targets, found, strict=True):
                    self._store(one, origins)
            case ast.Name(name), ast.Constant(int(number)) if name != "seed" and _SEED_NAME.search(
                name
            ):
                self._bind(
                    name, _origins(seeds=[(f"{name} = {number}", number)] * (not self._scope.given))
                )
            case ast.Name(name), ast.Dict(keys, values) if name not in self._scope.local and all(
                isinstance(key, ast.Constant) and isinstance(key.value, str) for key in keys
            ):
                found = [self._value(one) for one in values]
                self._bind(name, control)
                for key, origins in zip(filter(None, keys), found, strict=True):
                    self._change(ast.Subscript(target, key), origins)
            case _:
                self._store(target, self._value(value) | control)

    def _store(self, target: ast.expr, found: Origins) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, found)
            case ast.Subscript(ast.Name(table), ast.Constant(str(column))) if (
                table in self.given_variables and not self._scope.given
            ):
                self._columns[column] = found
                self._change(target, _NOTHING)
            case ast.Subscript() | ast.Attribute():
                self._change(target, found | self._value(target))
            case _:
                for name in syntax.defined_names([target]):
                    self._bind(name, found)

    def _bind(self, name: str, found: Origins) -> None:
        self._definitions.pop(name, None)
        if name not in self._scope.local:
            self._imported.discard(name)
            if self._scope.given:
                self.given_variables.add(name)
            else:
                found |= _origins(sets=[name])
            self._values.update({_entry(name, key): _NOTHING for key in self._keys[name]})
            self._values[_entry(name)] = found
        self._values[name] = found

    def _change(self, holder: ast.expr, found: Origins) -> None:
        """Note that something was put into an object. A module, as in ``np.append``, is none."""
        while isinstance(holder, ast.Call) and getattr(holder.func, "attr", "") == "setdefault":
            holder = holder.func
        name = syntax.root_name(holder)
        if name in self._values and name not in self._imported:
            if name in self._scope.local:
                self._scope.changed |= found
            else:
                found |= _origins(sets=[name] * (not self._scope.given))
                keys = [one[1]] if (one := _looked_up(holder)) else []
                self._keys[name].update(keys)
                entry = _entry(name, *keys)
                self._values[entry] = self._values.get(entry, _NOTHING) | found
            self._values[name] |= found

    def _discard(self, value: ast.expr, found: Origins) -> None:
        """Follow a call whose result is thrown away, and which may be there to change something."""
        match value:
            case ast.ListComp(element):
                self._discard(element, found)
            case ast.Call(ast.Attribute(holder, method), _, options) if method in _CHANGES or any(
                option.arg == "inplace" for option in options
            ):
                self._change(holder, found)
            case ast.Call(ast.Name(function), arguments) if function in self._definitions:
                call = self._call(function)
                if call.returned == _NOTHING != call.changed:
                    for argument in arguments:
                        self._change(argument, found | call.changed)
            case ast.Call(function, arguments) if ast.unparse(function) not in _SHOWS:
                # As np.add.at may: these could then hold data, but are not blamed for the call.
                for changed in [function, *arguments[:1]]:
                    if syntax.root_name(changed) not in self.given_variables:
                        self._change(changed, Origins(names=found.names))

    def _value(self, *expressions: ast.AST) -> Origins:
        nodes = [node for expression in expressions for node in ast.walk(expression)]
        inner = {node.arg for node in nodes if isinstance(node, ast.arg)}
        inner.update(
            *(syntax.defined_names([n.target]) for n in nodes if isinstance(n, ast.comprehension))
        )
        found = _NOTHING if self._scope.given else self._spelt_out(nodes)
        # Of a dict or table, only the entry that is read goes into the value.
        entries = {
            holder: key
            for holder, key in filter(None, map(_looked_up, nodes))
            if self._keys[holder.id] and holder.id not in inner | self._scope.local
        }
        for holder, key in entries.items():
            found |= _origins(names=[holder.id])
            for entry in (_entry(holder.id), _entry(holder.id, key)):
                found |= self._values.get(entry, _NOTHING)
        whole = {node.id for node in nodes if isinstance(node, ast.Name) and node not in entries}
        for name in sorted(whole - inner):
            found |= self._read(name)
        for node in nodes:
            match node:
                case ast.Constant(str(column)) | ast.Attribute(_, column) if (
                    column in self._columns
                ):
                    found |= self._columns[column]
                case ast.NamedExpr(target):
                    self._store(target, found)
                case ast.Call(ast.Attribute(model, method)) if method in _FITS:
                    self._change(model, self._value(*node.args, *node.keywords))
        return found

    def _spelt_out(self, nodes: list[ast.AST]) -> Origins:
        calls, constants, seeds = [], [], []
        for node in nodes:
            match node:
                case ast.Attribute(_, name) if syntax.root_name(node) in self._imported:
                    calls.append(name)
                case ast.Call(ast.Attribute(_, name)) if name not in self._methods:
                    calls.append(name)
                case ast.Constant(float(value) | int(value) | str(value)):
                    constants.append(value)
            match node:
                case ast.keyword(str(name), ast.Constant(int(number))) | ast.Call(
                    ast.Name(name) | ast.Attribute(_, name), [ast.Constant(int(number))]
                ) if _SEED_NAME.search(name):
                    seeds.append((ast.unparse(node), number))
        return _origins(calls=calls, constants=constants, seeds=seeds)

    def _read(self, name: str) -> Origins:
        found = self._values.get(name, _NOTHING)
        if name in self._definitions:
            found |= self._call(name).returned
        if name in self._scope.local:
            return found
        if self._scope.given and name in self._imported:
            found = Origins(modules=found.modules)
        if name not in self._values:  # a built-in, or from `import *`
            found |= _origins(unset=[name], calls=[] if self._scope.given else [name])
        return found | _origins(names=[name])

    def _call(self, name: str) -> _Scope:
        """Follow a function now, since it looks the notebook's names up when it is called."""
        node, given = self._definitions[name]
        call = _Scope(given)
        if name in self._calling:
            return call
        outer, values, definitions = self._scope, dict(self._values), dict(self._definitions)
        self._scope = call
        self._calling.add(name)
        if isinstance(node, ast.ClassDef):
            call.local = syntax.local_names(node)
            call.returned = self._value(node)
        else:
            defaults = self._value(*node.args.defaults, *filter(None, node.args.kw_defaults))
            own = syntax.local_names(node)
            call.local = own | outer.local
            self._values.update(dict.fromkeys(own, defaults))
            self._block(node.body, _NOTHING)
            values |= {n: found for n, found in self._values.items() if n not in own}
        self._calling.remove(name)
        self._scope, self._values, self._definitions = outer, values, definitions
        return call
