"""Decide which of each student's files counts. ``files.csv`` shows this, and can overrule it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from p2pcredit.errors import CourseError
from p2pcredit.grading.editable import EditableSheet
from p2pcredit.grading.intake.received import Received, commonest_assignments
from p2pcredit.grading.intake.students import under_students
from p2pcredit.grading.sheets import as_text, loosely
from p2pcredit.grading.state import State

_COLUMNS = ["student", "assignment", "file", "from", "counts", "choice", "belongs_to", "id"]
_USE, _WITHDRAW = "use", "withdraw"


@dataclass(frozen=True)
class Entry:
    """A student's work on one assignment: the file that counts.

    ``system`` knows the student by ``id``, and holds their notebook under the name ``upload``.
    ``aliases`` are the names that their files have had, and no student has now. ``asked`` says
    that the assignment is one that the class handed in.
    """

    student: str
    system: str
    id: str
    assignment: str
    file: str
    cells: str = ""
    notes: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    upload: str = ""
    asked: bool = True


@dataclass(frozen=True)
class Roster:
    """One entry for each student and assignment, and sentences for the instructor."""

    entries: list[Entry]
    warnings: list[str]


class Choices:
    """``files.csv``: every file that was taken in, with what the instructor decided about it."""

    def __init__(self, state: State) -> None:
        self._sheet = EditableSheet(state, "files", _COLUMNS, required=["choice", "id"])
        self._rows = {row.cells["id"].strip(): row.cells for row in self._sheet.rows}
        for row in self._sheet.rows:
            if loosely(row.cells["choice"]) not in ("", _USE, _WITHDRAW):
                raise CourseError(
                    f"{row.place}: choice must be {_USE}, {_WITHDRAW} or empty, not "
                    f"{row.cells['choice']!r}."
                )

    def roster(self, origins: dict[str, list[Received]], *, system: str = "") -> Roster:
        """Choose among the files, and list them all. ``system`` is for a class that names none."""
        came = {file.label: file for files in origins.values() for file in files}
        belongs_to = {label: self._cell(label, "belongs_to").removeprefix("'") for label in came}
        filed, doubts = under_students(came, belongs_to, system)
        kept = {label: f for label, f in filed.items() if self._choice(label) != _WITHDRAW}
        asked = _asked(list(kept.values()))
        by_student: dict[tuple[str, str], list[str]] = defaultdict(list)
        for label, file in filed.items():
            by_student[file.sender].append(label)

        entries: dict[str, Entry] = {}
        students = {file.student for file in kept.values()}
        for labels in by_student.values():
            own = [came[label] for label in labels]
            counting = self._counting({n: kept[n] for n in labels if n in kept}, asked)
            entries |= {n: _entry(file, own, asked, students) for n, file in counting.items()}
        self._list(origins, filed, entries)

        warnings = [doubt for label, doubt in doubts.items() if label in entries]
        warnings += [
            f"{row.place} was dropped, with your choice: no file has its id."
            for row in self._sheet.rows
            if (row.cells["choice"] + row.cells["belongs_to"]).strip()
            if row.cells["id"].strip() not in came
        ]
        if gone := [
            entries[f.label] for f in [*origins.values()][-1] if f.gone and f.label in entries
        ]:
            warnings.append(
                f"These files have left {[*origins][-1]}, and still count: "
                f"{', '.join(f'{f.file} of {f.student}' for f in gone)}. To take one out, write "
                f"{_WITHDRAW} as its choice in files.csv."
            )
        if older := [
            f"{file.file} of {file.student}"
            for file in [*origins.values()][-1]
            if file.label not in entries and not self._choice(file.label)
            if any(file.is_older_than(came[n]) for n in by_student[file.sender] if n in entries)
        ]:
            warnings.append(
                f"These files are older than ones graded before, and do not count: "
                f"{', '.join(older)}. To count one, write {_USE} as its choice in files.csv."
            )
        order = sorted(entries.values(), key=lambda e: (e.assignment, e.student.casefold()))
        return Roster(order, warnings)

    def _cell(self, label: str, column: str) -> str:
        return self._rows.get(label, {}).get(column, "").strip()

    def _choice(self, label: str) -> str:
        return loosely(self._cell(label, "choice"))

    def _counting(self, own: dict[str, Received], asked: list[str]) -> dict[str, Received]:
        """Of one student's files for an assignment, the readable one that came last counts."""
        by_assignment = defaultdict(list)
        for label in sorted(own, key=lambda n: (own[n].arrival, not own[n].gone, own[n].rank)):
            by_assignment[own[label].assignment].append(label)
        on_topic = [file.arrival for file in own.values() if file.assignment in asked]
        counting = {}
        for assignment, labels in by_assignment.items():
            chosen = [label for label in labels if self._choice(label) == _USE]
            if len(chosen) > 1:
                raise CourseError(
                    f"{self._sheet.path} says to {_USE} {len(chosen)} files of "
                    f"{own[chosen[0]].student} for {assignment}. Choose one."
                )
            label = (chosen or [n for n in labels if own[n].cells] or labels)[-1]
            file, last = own[label], own[labels[-1]]
            is_replaced = (file.gone and max(on_topic, default=0) > file.arrival) or not assignment
            if on_topic and assignment not in asked and is_replaced and not chosen:
                continue
            notes = list(file.notes)
            if last is not file:
                later = f"a later file was {last.notes[0]}" if not last.cells else ""
                notes.append(later or "chosen in files.csv over a later file")
            if file.cells and not on_topic:
                notes.insert(0, f"wrong notebook? the class handed in {', '.join(asked)}")
            counting[label] = replace(file, notes=notes)
        return counting

    def _list(
        self,
        origins: dict[str, list[Received]],
        filed: dict[str, Received],
        entries: dict[str, Entry],
    ) -> None:
        source = {file.label: origin for origin, files in origins.items() for file in files}
        rows = []
        for label in sorted(
            filed, key=lambda n: (filed[n].student.casefold(), filed[n].arrival, n)
        ):
            file, counts = filed[label], "yes" if label in entries else "no"
            facts = [file.student, file.assignment, file.file, source[label], counts]
            cells = dict(zip(_COLUMNS, map(as_text, facts), strict=False))
            rows.append(self._rows.get(label, {}) | cells | {"id": label})
        self._sheet.write(rows)


def _asked(files: list[Received]) -> list[str]:
    """Leave out an assignment that only one student handed in, and then followed by another."""
    latest = {f.sender: f for f in sorted(files, key=lambda f: f.arrival) if f.cells}
    holders = Counter(name for _, name in {(f.sender, f.assignment) for f in files if f.cells})
    return commonest_assignments(
        file
        for file in files
        if file.cells
        if holders[file.assignment] > 1 or file.arrival == latest[file.sender].arrival
    )


def _entry(file: Received, own: list[Received], asked: list[str], students: set[str]) -> Entry:
    """Make the entry of ``file``; ``own`` are all of the student's files, as they came."""
    held = [f for f in own if f.sender == file.sender and (f.cells or f.file.endswith(".ipynb"))]
    held.sort(key=lambda f: (f.assignment == file.assignment, f.arrival, not f.gone, f.rank))
    aliases = {name for f in own for name in [f.student, *f.former]} - students
    return Entry(
        *(file.student, file.system, file.id, file.assignment, file.file, file.cells, file.notes),
        aliases=sorted(aliases),
        upload=held[-1].file if held and file.system else "",
        asked=file.assignment in asked or not asked,
    )
