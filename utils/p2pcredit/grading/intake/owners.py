"""Say whose each file is, from the names that Canvas, Moodle or a person gave it."""

import math
import re
import statistics
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from p2pcredit.grading.intake.uploads import Upload

# Canvas's lib/content_zipper.rb writes NAME[_LATE]_USER_ATTACHMENT_FILE. NAME is in lower case,
# and may end in a number, as a group's does. Under anonymous grading there is no name or user.
_NAME = r"(?:[a-z0-9_]|[^\x00-\x7f])*?"
_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|text\.html|link\.html)"
_USER = rf"(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){_FILE}"
_CANVAS = re.compile(rf"(?P<name>{_NAME}){_USER}")
_CANVAS_GROUP = re.compile(rf"(?P<name>{_NAME}_\d+){_USER}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{{5}}){_FILE}")
_LARGEST_GROUP_NUMBER = 99
# Moodle's mod/assign/classes/downloader.php: a folder's name, or the start of a file's. Students
# who are in no group share a name with no number.
_MOODLE = re.compile(r"(?P<name>.+?(?:_(?P<number>\d+))?)_assignsubmission_[a-z]+(_.*)?")


@dataclass(frozen=True)
class Owner:
    """A student, with the id by which ``system`` (``canvas`` or ``moodle``) knows them."""

    student: str
    system: str = ""
    id: str = ""
    late: bool = False


def owners(
    files: list[Upload], folder: str, *, assignments: Collection[str], known: Collection[str] = ()
) -> list[tuple[Owner, Upload]]:
    """Say whose each file in ``folder`` is. The students ``known`` from before settle doubts."""
    if any(_is_in_workspace(file.parts, assignments) for file in files):
        return [(Owner(folder), file) for file in files]
    if wrapper := _wrapper(files, assignments, known):
        inside = [replace(f, parts=f.parts[1:] or f.parts) for f in files]
        name = folder if wrapper == "workspace" else wrapper
        return owners(inside, name, assignments=assignments, known=known)
    found = []
    for file, canvas in zip(files, _canvas_names(files), strict=True):
        first = file.parts[0]
        if moodle := _MOODLE.fullmatch(first):
            owner = Owner(moodle["name"], "moodle", moodle["number"] or moodle["name"])
        elif canvas:
            owner = Owner(canvas["name"], late=bool(canvas["late"]))
            if user := canvas.groupdict().get("user"):
                owner = Owner(f"{owner.student}_{user}", "canvas", user, owner.late)
            number = int(canvas["attachment"] or 0)
            file = replace(file, order=number, sent=number)
        else:  # a class may be sorted by assignment first
            owner = Owner(
                _name(file.parts[1:] if first in assignments and file.parts[1:] else file.parts)
            )
        found.append((owner, file))
    return found


def _name(parts: tuple[str, ...]) -> str:
    return parts[0] if len(parts) > 1 else PurePosixPath(parts[0]).stem.removesuffix(".ipynb")


def _is_in_workspace(parts: tuple[str, ...], assignments: Collection[str]) -> bool:
    return parts[0] in assignments and parts[1:] == ("exercises.ipynb",)


def _wrapper(files: list[Upload], assignments: Collection[str], known: Collection[str]) -> str:
    """Name the one folder that holds everything, unless it is a student's own."""
    paths = [file.parts for file in files if not file.refusal]
    if len({parts[0] for parts in paths}) != 1 or min(map(len, paths)) < 2:
        return ""
    top, inside = paths[0][0], [parts[1:] for parts in paths]
    if top in known or _MOODLE.fullmatch(top):
        return ""
    notebooks = [parts for parts in inside if parts[-1].lower().endswith(".ipynb")]
    names = {_name(parts) for parts in notebooks or inside} - {*assignments, "exercises"}
    is_a_student = any(name in known or re.search(r"_\d+(_|$)", name) for name in names)
    is_nested = any(len(parts) > 1 for parts in notebooks)
    return top if len(names) > 1 or is_a_student or is_nested or top in assignments else ""


def _canvas_names(files: list[Upload]) -> list[re.Match[str] | None]:
    """Read each name as Canvas's, if together they look like a class from Canvas."""
    readings = [_canvas_readings(f.parts[0]) if len(f.parts) == 1 else [] for f in files]
    certain = [int(r[0]["attachment"]) for r in readings if len(r) == 1 and r[0]["attachment"]]
    usual = statistics.median(certain) if certain else None
    names = [_likeliest(options, usual) if options else None for options in readings]
    found = [name for name in names if name]
    attached = {(name["attachment"], name["file"]) for name in found if name["attachment"]}
    people = {(name.groupdict().get("user", name["name"]), name["name"]) for name in found}
    users = {user for user, _ in people}
    # Names such as hw_3_2027_a and hw_3_2027_b fit the pattern too. But in Canvas an attachment
    # has one file's name, even when a group shares it, and a user's number is one person's.
    is_canvas = (
        2 * len(found) >= len(files)
        and len(dict(attached)) == len(attached)
        and 2 * len(users) > len(people)
        and (len(users) > 1 or len(found) < 3)
    )
    return names if is_canvas else [None] * len(files)


def _canvas_readings(name: str) -> list[re.Match[str]]:
    if anonymous := ANONYMOUS.fullmatch(name):
        return [anonymous]
    if not (plain := _CANVAS.fullmatch(name)):
        return []
    group = _CANVAS_GROUP.fullmatch(name)
    return [plain, group] if group and group["name"] == name[: plain.end("user")] else [plain]


def _likeliest(readings: list[re.Match[str]], usual: float | None) -> re.Match[str]:
    """In ``team_1_106_9006_x`` either 106 or 9006 is the attachment. A class's are close."""
    if len(readings) == 1:
        return readings[0]
    if usual:
        return min(readings, key=lambda r: abs(math.log(int(r["attachment"] or 1) / usual)))
    plain, group = readings
    grows = int(group["user"]) < int(group["attachment"] or 10**20)
    return group if int(plain["user"]) <= _LARGEST_GROUP_NUMBER and grows else plain
