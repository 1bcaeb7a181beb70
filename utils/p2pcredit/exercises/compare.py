"""Compare an answer with the key, both as plain data, and say how they differ.

The message never gives the expected value away.
"""

import math
from itertools import islice
from typing import Any

_WRONG = "the value is not right"
_ROUNDED = "close, but with too few decimals: did you round too much?"
_CLOSE = "close, but not close enough: look for rounding on the way, or a small slip in the method"
_PERCENT = "out by a factor of 100: check the unit that is asked for, such as a fraction or dollars"
_EACH = "in each value: "
_SIGN = "the sign is wrong"
_COMMA = "If you typed a number, write it without a comma, as in 1234.5"
_COUNTED = 100  # wrong values; counting on would slow a regrade and tell the student no more


def difference(expected: Any, got: Any, tolerance: float | None = None) -> str | None:
    """Return what looks wrong with ``got``, or None if it is the same answer.

    >>> difference([0.5, 2], [0.504, 2.0], tolerance=0.005)
    >>> difference([0.5, 2], [0.5])
    'expected 2 values, got 1'
    >>> difference(0.25, "0.25")
    'expected a number, got text'
    """
    if expected == got:
        return None
    match _kind(expected):
        case "list":
            return _list_difference(expected, got, tolerance)
        case "set":
            return _set_difference(expected["items"], got, tolerance)
        case "labelled":
            return _labelled_difference(expected, got, tolerance)
        case "table":
            return _table_difference(expected, got, tolerance)
    whole = got
    while (items := _items(got)) is not None and len(items) == 1:
        got = items[0]
    if _is_missing(expected):
        return None if _is_missing(got) else _WRONG
    if isinstance(expected, str) and isinstance(got, str):
        return None if label_text(expected) == label_text(got) else _WRONG
    if isinstance(expected, int | float) and isinstance(got, int | float):
        return _number_difference(expected, got, tolerance)
    if type(expected) in (int, float) and _is_split_at_commas(got):
        return f"{_wrong_type(expected, got)}. {_COMMA}"
    return _wrong_type(expected, whole if items else got)


def label_text(label: Any) -> str:
    """Spell a label so that case, outer spaces and 1 against 1.0 or True make no difference."""
    if isinstance(label, list):
        return ", ".join(map(label_text, label))
    if isinstance(label, int | float):
        return f"{label:.15g}"
    return str(label).strip().casefold()


def _kind(value: Any) -> str:
    return value["type"] if isinstance(value, dict) else type(value).__name__


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _is_split_at_commas(value: Any) -> bool:
    """Tell whether this may be Python's reading of a number such as 4,650 or 20,8."""
    return isinstance(value, list) and len(value) in (2, 3) and type(value[0]) is int


def _describe(value: Any) -> str:
    match _kind(value):
        case "other":
            return f"an object of type {value['name']}"
        case "table":
            rows, columns = len(value["labels"]), len(value["columns"])
            return f"a DataFrame of {_count(rows, 'row')} and {_count(columns, 'column')}"
    names = {
        "NoneType": "None",
        "bool": "True or False",
        "str": "text",
        "list": "a list or array",
        "set": "a set",
        "labelled": "a Series or dict",
    }
    return names.get(_kind(value), "a number")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _wrong_type(expected: Any, got: Any) -> str:
    return f"expected {_describe(expected)}, got {_describe(got)}"


def _is_close(expected: float, got: float, tolerance: float | None) -> bool:
    if tolerance is not None:
        return math.isclose(got, expected, rel_tol=1e-12, abs_tol=tolerance * (1 + 1e-9))
    if isinstance(expected, int):
        return abs(got - expected) < 1e-6
    return math.isclose(got, expected, rel_tol=1e-6, abs_tol=1e-9)


def is_same(expected: Any, got: Any, tolerance: float | None = None) -> bool:
    """Tell whether :func:`difference` finds none, without the time that it takes to word one."""
    if isinstance(expected, int | float) and isinstance(got, int | float):
        return _is_close(expected, got, tolerance) or (math.isnan(expected) and math.isnan(got))
    if isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        return all(is_same(e, g, tolerance) for e, g in zip(expected, got, strict=True))
    return difference(expected, got, tolerance) is None


def _number_difference(expected: float, got: float, tolerance: float | None) -> str | None:
    def nearly(number: float) -> bool:
        return math.isclose(number, expected, rel_tol=0.005)

    if _is_close(expected, got, tolerance):
        return None
    if math.isnan(got):
        return "the value is missing (NaN)"
    if isinstance(expected, bool) or isinstance(got, bool):
        return _WRONG
    if nearly(got / 100) or nearly(got * 100) or _is_rounded([100 * expected], [got]):
        return _PERCENT
    if _is_rounded([expected], [got]):
        return _ROUNDED
    if isinstance(expected, float) and nearly(got):
        return _CLOSE
    return _SIGN if nearly(-got) else _WRONG


def _is_rounded(expected: list[Any], got: list[Any]) -> bool:
    """Tell whether rounding the right numbers gives these, and leaves most of them."""
    if not all(type(number) in (int, float) for number in (*expected, *got)):
        return False
    pairs = [(e, g) for e, g in zip(expected, got, strict=True) if math.isfinite(e)]
    largest = max((abs(e) for e, _ in pairs), default=0)
    return largest > 0 and any(
        all(math.isclose(round(e, decimals), g) and abs(e - g) < largest / 10 for e, g in pairs)
        for decimals in range(7)
    )


def _items(value: Any) -> list[Any] | None:
    """Return a container's values in order, a table's by rows; None for anything else."""
    match _kind(value):
        case "list":
            return value
        case "labelled":
            return value["items"]
        case "table":
            return [list(row) for row in zip(*value["items"], strict=True)]
    return None


def _list_difference(
    expected: list[Any], got: Any, tolerance: float | None, *, misplaced: str = "in the wrong order"
) -> str | None:
    items = _items(got)
    if items is None:
        if len(expected) != 1:
            return f"expected {_count(len(expected), 'value')}, got {_describe(got)}"
        items = [got]
    if len(items) != len(expected):
        found = f"{len(items):,}" if _kind(got) != "table" else _describe(got)
        return f"expected {_count(len(expected), 'value')}, got {found}"
    pairs = zip(expected, items, strict=True)
    differing = (fault for e, g in pairs if e != g and (fault := difference(e, g, tolerance)))
    faults = list(islice(differing, _COUNTED))
    if not faults:
        return None
    if len(items) == 1:
        return faults[0]
    if _kind(got) == "table" and _items(expected[0]) is None and len(got["columns"]) > 1:
        return f"expected one value for each row, got {_describe(got)}"
    if _is_rounded(expected, items):
        return _ROUNDED
    if not _unmatched(expected, items, tolerance):
        return f"the right values {misplaced}"
    throughout = len(faults) == len(items)
    count = f"{'at least ' * (len(faults) == _COUNTED)}{len(faults)} of the {len(items):,} values"
    if len(set(faults)) == 1 and faults[0] != _WRONG:
        return f"in {'each value' if throughout else count}: {faults[0].removeprefix(_EACH)}"
    if throughout:
        return "the values are not right"
    return f"{count} {'is' if len(faults) == 1 else 'are'} wrong"


def _unmatched(expected: list[Any], got: list[Any], tolerance: float | None) -> int:
    """Count the values of ``got`` that are left over when equal values are paired in any order."""

    def order(item: Any) -> tuple[float, str]:
        return (item, "") if isinstance(item, int | float) else (0, label_text(item))

    wanted, given, left_over = sorted(expected, key=order), sorted(got, key=order), 0
    while wanted and given:
        if is_same(wanted[-1], given[-1], tolerance):
            del wanted[-1], given[-1]
        elif order(wanted[-1]) > order(given[-1]):
            del wanted[-1]
        else:
            del given[-1]
            left_over += 1
    return left_over + len(given)


def _set_difference(expected: list[Any], got: Any, tolerance: float | None) -> str | None:
    items = got["items"] if _kind(got) == "set" else _items(got)
    if items is None:
        if len(expected) != 1:
            return f"expected several values, got {_describe(got)}"
        items = [got]
    strays = _unmatched(expected, items, tolerance)
    if not strays and len(items) == len(expected):
        return None
    wanted, given = set(map(_describe, expected)), set(map(_describe, items))
    if _kind(got) == "table":
        return f"expected a list or set, got {_describe(got)}"
    if len(wanted) == len(given) == 1 and wanted != given:
        return f"{_EACH}expected {wanted.pop()}, got {given.pop()}"
    if len(items) != len(expected):
        return f"expected {_count(len(expected), 'value')}, got {len(items):,}"
    if len(items) == 1:
        return _WRONG
    return f"{strays:,} of the {len(items):,} values {'is' if strays == 1 else 'are'} wrong"


def _positions(expected: list[Any], got: list[Any], what: str) -> list[int] | str:
    """Find where each expected label is in ``got``, or say why the labels do not match."""
    wanted, given = [label_text(x) for x in expected], [label_text(x) for x in got]
    if len(wanted) != len(given):
        return f"expected {_count(len(wanted), what)}, got {len(given):,}"
    where = {label: position for position, label in enumerate(given)}
    if len(where) == len(given) and where.keys() == set(wanted):
        return [where[label] for label in wanted]
    counted = list(range(len(given)))
    if wanted == given or counted in (expected, got):  # 0, 1, 2, ... label nothing
        return counted
    asked = set(wanted)
    if stray := [label for label in got if label_text(label) not in asked]:
        return f"the {what} labels are not those asked for ({stray[0]!r})"
    return f"a {what} label is repeated"


def _labelled_difference(expected: dict[str, Any], got: Any, tolerance: float | None) -> str | None:
    if _kind(got) == "table":
        is_reset = len(got["columns"]) == 2 and not isinstance(
            _positions(expected["labels"], got["items"][0], "row"), str
        )
        if len(got["columns"]) != 1 and not is_reset:
            return f"expected one value for each label, got {_describe(got)}"
        labels = got["items"][0] if is_reset else got["labels"]
        got = {"type": "labelled", "labels": labels, "items": got["items"][-1]}
    if _kind(got) == "list":
        return _list_difference(expected["items"], got, tolerance)
    if _kind(got) != "labelled":
        return _wrong_type(expected, got)
    positions = _positions(expected["labels"], got["labels"], "row")
    if isinstance(positions, str):
        return positions
    items = [got["items"][i] for i in positions]
    return _list_difference(expected["items"], items, tolerance, misplaced="under the wrong labels")


def _table_difference(expected: dict[str, Any], got: Any, tolerance: float | None) -> str | None:
    if _kind(got) == "list":
        return _list_difference(_items(expected) or [], got, tolerance)
    if _kind(got) == "table":
        names, labels, columns = got["columns"], got["labels"], got["items"]
        if len(names) == len(expected["columns"]) + 1 and labels == list(range(len(labels))):
            names, labels, columns = names[1:], columns[0], columns[1:]  # after reset_index()
            if isinstance(_positions(expected["labels"], labels, "row"), str):
                names = got["columns"]
        columns = [{"type": "labelled", "labels": labels, "items": items} for items in columns]
    elif _kind(got) == "labelled" and all(_items(item) is not None for item in got["items"]):
        names, columns = got["labels"], got["items"]
    elif _kind(got) == "labelled" and len(expected["columns"]) == 1:
        names, columns = expected["columns"], [got]
    else:
        return _wrong_type(expected, got)
    positions = _positions(expected["columns"], names, "column")
    if isinstance(positions, str):
        return positions
    for name, items, position in zip(
        expected["columns"], expected["items"], positions, strict=True
    ):
        column = {"type": "labelled", "labels": expected["labels"], "items": items}
        if found := _labelled_difference(column, columns[position], tolerance):
            return f"in column {name!r}: {found}"
    return None
