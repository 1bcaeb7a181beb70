"""Remember every file that was ever taken in, with its cells, and when it first arrived."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from pathlib import Path

from p2pcredit.errors import CourseError
from p2pcredit.exercises.handout import role
from p2pcredit.exercises.merging import merge, question_of
from p2pcredit.exercises.submission import Unreadable
from p2pcredit.files import digest
from p2pcredit.grading.intake.catalogue import NOT_A_HANDOUT, Catalogue
from p2pcredit.grading.intake.owners import Owner, owners
from p2pcredit.grading.intake.reader import Notebook, Reader, stored_cells, text_hash
from p2pcredit.grading.intake.uploads import NOT_A_NOTEBOOK, Upload, uploads
from p2pcredit.grading.state import State
from p2pcredit.paths import CHAPTERS

_BYSTANDERS = (NOT_A_NOTEBOOK, NOT_A_HANDOUT)  # such as a lesson or a picture beside the work


@dataclass(frozen=True)
class Received:
    """One file, under the name by which it came.

    ``cells`` names its stored cells, if it could be read, and ``text`` is a hash of their source.
    ``arrival`` counts gradings. Of the files that came together, the best has the highest ``rank``.
    ``gone`` says that it has left the folder or zip, and ``former`` lists the student's old names.
    ``sent`` is Canvas's number for the newest file that came with it, or that file's date in a zip.
    """

    student: str
    system: str
    id: str
    assignment: str
    file: str
    cells: str = ""
    notes: list[str] = field(default_factory=list)
    arrival: int = 0
    text: str = ""
    rank: int = 0
    gone: bool = False
    former: list[str] = field(default_factory=list)
    sent: float = 0

    def is_older_than(self, other: "Received") -> bool:
        """Tell whether ``other`` is known to be a later version of the same work."""
        is_same_work = (self.sender, self.assignment) == (other.sender, other.assignment)
        return is_same_work and 0 < self.sent < other.sent

    @property
    def sender(self) -> tuple[str, str]:
        """Who handed it in: a number in Canvas or Moodle, and only otherwise a name."""
        return self.system, self.id or self.student

    @property
    def is_signed(self) -> bool:
        """Whether the file's own name says whose it is, and not a folder's."""
        return self.file.startswith(self.student.removesuffix(f"_{self.id}"))

    @property
    def label(self) -> str:
        """What stays the same when this work is downloaded again, under whatever name."""
        contents = (self.assignment, self.text) if self.cells else self.file
        return _label(self.sender, contents)


@cache
def _label(*identity: object) -> str:
    return f"f{digest(identity)[:9]}"  # the letter keeps a spreadsheet from seeing a number


def take_in(path: Path, catalogue: Catalogue, state: State) -> dict[str, list[Received]]:
    """Read ``path``, and return all files by the path that they came from, with this one last."""
    origins = {
        origin: [
            replace(f, text=text_hash(stored_cells(f.cells, state)))
            if f.cells and not f.text
            else f
            for f in files  # version 0.1 stored no `text`
        ]
        for origin, files in (state.load("roster", dict[str, list[Received]]) or {}).items()
    }
    earlier = [file for files in origins.values() for file in files]
    is_new_path = str(path) not in origins
    before = origins.pop(str(path), [])
    known = {file.student for file in chain(*origins.values())}
    known |= {file.student for file in before if file.is_signed}
    found = _read(path, catalogue, state, known)
    likely = commonest_assignments(found) or commonest_assignments(earlier)
    likely += list(catalogue.paths) if len(catalogue.paths) == 1 else [""]
    found = [replace(file, assignment=file.assignment or likely[0]) for file in found]

    is_one_file = path.is_file() and path.suffix.lower() != ".zip"
    rivals = [file for file in earlier if file.system] if is_new_path else before
    found = _dated(found, earlier, rivals, afresh=is_one_file)
    senders, labels = {file.sender for file in found}, {file.label for file in found}
    left = [file for file in before if file.label not in labels]
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for file in earlier:
        for heir in [file, *(_refiled(file, found) if file in left else [])]:
            names[heir.sender] |= {file.student, *file.former}
    origins = {o: [f for f in files if f.label not in labels] for o, files in origins.items()}
    origins[str(path)] = [
        replace(file, gone=True)
        for file in left
        if not _refiled(file, found)
        if file.sender not in senders or (file.cells and file.assignment in catalogue.paths)
    ] + found
    origins = {
        origin: [replace(f, former=sorted(names[f.sender] - {f.student})) for f in files]
        for origin, files in origins.items()
    }
    state.store("roster", origins)
    return origins


def commonest_assignments(files: Iterable[Received]) -> list[str]:
    """List what the class was evidently asked for: those over half as common as the commonest."""
    counts = Counter(name for _, name in {(f.sender, f.assignment) for f in files if f.cells})
    return sorted(name for name, count in counts.items() if 2 * count > max(counts.values()))


def _dated(
    found: list[Received], earlier: list[Received], rivals: list[Received], *, afresh: bool
) -> list[Received]:
    """Date each student's files by the best, which keeps its arrival if it was seen before.

    So grading the class's zip again does not displace a file that came by email since. But a
    student may go back to an earlier version: it is new again if one of ``rivals`` had replaced it.
    A file from an older download is never new.
    """
    seen = {file.label: file for file in earlier}
    by_sender = defaultdict(list)
    for file in earlier:
        by_sender[file.sender].append(file)
    now = 1 + max((file.arrival for file in earlier), default=0)
    in_order = sorted(rivals, key=lambda f: (f.arrival, f.rank))
    latest = {(file.sender, file.assignment): file for file in in_order if not file.gone}
    best = {(file.sender, file.assignment): file for file in sorted(found, key=lambda f: f.rank)}
    dated = {}
    for file in sorted(found, key=lambda f: f.rank):
        work = file.sender, file.assignment
        old = seen.get(best[work].label)
        newer = [f.arrival for f in by_sender[file.sender] if file.is_older_than(f) and not afresh]
        is_back = not newer and work in latest and latest[work].label != best[work].label
        if old and not (afresh or is_back):
            arrival = old.arrival
        else:
            arrival = min(newer) - 1 if newer else now
        sent = max(file.sent, seen.get(file.label, file).sent)
        dated[file.label] = replace(file, arrival=arrival, sent=sent)
    return list(dated.values())


def _refiled(old: Received, found: list[Received]) -> list[Received]:
    """Find a file that is still there, and whose name is now read as another student's."""
    return [
        new
        for new in found
        if (new.file, new.text) == (old.file, old.text) and (new.is_signed or old.is_signed)
    ]


def _read(path: Path, catalogue: Catalogue, state: State, known: set[str]) -> list[Received]:
    assignments = {*catalogue.paths, *(chapter.name for chapter in CHAPTERS.iterdir())}
    by_student, reader = defaultdict(list), Reader(state)
    with uploads(path, skip=state.out) as files:
        folder = path.name if path.is_dir() else path.stem
        for owner, file in owners(files, folder, assignments=assignments, known=known):
            by_student[owner.system, owner.id or owner.student].append((owner, file))
        found = [
            f for own in by_student.values() for f in _of_one_student(own, catalogue, reader, state)
        ]
    reader.finish()
    if not found:
        raise CourseError(f"There is no file to grade in {path}.")
    return found


def _of_one_student(
    files: list[tuple[Owner, Upload]], catalogue: Catalogue, reader: Reader, state: State
) -> list[Received]:
    owner = max(files, key=lambda file: file[1].order)[0]
    who = owner.student, owner.system, owner.id
    late = ["late"] * any(owner.late for owner, _ in files)
    notebooks: dict[str, list[tuple[Upload, Notebook]]] = defaultdict(list)
    refused = []
    for _, file in files:
        try:
            notebook = reader.read(file.read())
            cells = [] if notebook.named else stored_cells(notebook.cells, state)
            notebooks[catalogue.identify(notebook.named, cells)].append((file, notebook))
        except Unreadable as reason:
            refused.append((str(reason), file.parts[-1]))

    def answered(name: str, notebook: Notebook) -> int:
        cells = merge(catalogue[name], stored_cells(notebook.cells, state)).cells
        return len({question_of(cell) for cell in cells if role(cell) == "own"})

    if len(notebooks) > 1:  # a workspace has every chapter's hand-out, most of them untouched
        begun = {k: own for k, own in notebooks.items() if any(answered(k, n) for _, n in own)}
        notebooks = begun or notebooks

    # An unreadable file has its own row if it is all there is, or is named for an assignment.
    lost: dict[str, Received] = {}
    ignored = []
    for why, file_name in sorted(refused, key=lambda refusal: refusal[0] in _BYSTANDERS):
        name = next((name for name in catalogue.paths if name in file_name), "")
        if name not in notebooks and (name or not (notebooks or lost)):
            notes = [f"not graded: {why}", *late]
            lost.setdefault(name, Received(*who, name, file_name, notes=notes))
        elif why not in _BYSTANDERS:
            ignored.append(f"ignored {file_name}: {why}")
    found = list(lost.values())
    for name, versions in notebooks.items():
        if len(versions) > 1:
            versions.sort(
                key=lambda v: (not catalogue.doubts(v[1].named), answered(name, v[1]), v[0].order)
            )
        for rank, (file, notebook) in enumerate(versions, start=1 - len(versions)):
            notes = catalogue.doubts(notebook.named) + late + ignored[:3]
            notes += [f"{len(versions)} files, graded {file.parts[-1]}"] * (len(versions) > 1)
            received = Received(*who, name, file.parts[-1], notebook.cells, notes)
            found.append(replace(received, text=notebook.text, rank=rank))
    sent = max(file.sent for _, file in files)
    return [replace(file, sent=sent) for file in found]
