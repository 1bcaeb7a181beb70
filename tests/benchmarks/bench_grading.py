"""`p2pcredit grade` against `nbgrader autograde`, on the questions of one chapter.

Both get the same set-up cells and the same students' answers, and must award the same points.
nbgrader compares each answer with a stored expected value, has its submissions collected
beforehand, writes no feedback and uses no sandbox. It has no parallel mode, so it uses one core
where we use two. Our time is the whole command: the key, the sandbox, the feedback and the tables.
"""

import csv
import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from p2pcredit import paths
from p2pcredit.exercises import hidden
from p2pcredit.exercises.handout import handout, question_cells, role
from p2pcredit.exercises.solver import solve, solver_process
from p2pcredit.exercises.source import read_assignment
from p2pcredit.exercises.validate import practice_key
from p2pcredit.grading.running import sandbox
from p2pcredit.notebooks.cells import new_cell, new_notebook
from p2pcredit.notebooks.threads import ONE_THREAD

CHAPTER = "01-p2p-lending"
CLASS = int(os.environ.get("BENCH_CLASS", 30))
SEED = 4242
pytestmark = pytest.mark.skipif(bool(sandbox.fault()), reason="it times the sandbox too")


@pytest.fixture(scope="module")
def chapter():
    assignment = read_assignment(paths.CHAPTERS / CHAPTER / "solutions.ipynb")
    with solver_process() as solver:
        key = solver.submit(solve, assignment, SEED, hidden.PRACTICE_SEED).result()
        return assignment, handout(assignment, practice_key(assignment, solver)), key


def answers_of(student, assignment):
    """One answer in five is a known mistake. No two notebooks are alike, so none is run for two."""
    draw, answers = random.Random(student), {}
    for exercise in assignment.automatic:
        code = draw.choice(exercise.mistakes).source if draw.random() < 0.2 else exercise.solution
        code = code.partition("# Not asked for")[0]  # no student writes a worked answer's aside
        answers[f"{exercise.question.id}--answer"] = f"{code}\n# student {student}"
    return answers


def save(path, notebook, answers):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [
        cell | {"source": answers.get(cell["id"], cell["source"])} for cell in notebook["cells"]
    ]
    path.write_text(json.dumps(notebook | {"cells": cells}))


def run(program, *arguments, cwd):
    scripts = Path(sys.executable).parent
    path = {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}  # nbgrader calls alembic by name
    command, environment = [scripts / program, *arguments], os.environ | ONE_THREAD | path
    subprocess.run(command, cwd=cwd, env=environment, check=True, capture_output=True)


def our_class(folder, chapter, size):
    assignment, notebook, _ = chapter
    for student in range(size):
        save(folder / f"inbox/s{student}.ipynb", notebook, answers_of(student, assignment))
    return ["grade", "inbox", "--out", "out", "--seed", str(SEED), "--jobs", "2"]


def nbgrader_source(assignment, key):
    """Make a test cell of each part, with the expected value written into it."""
    helpers = "from p2pcredit.exercises import compare as _compare, values as _values"
    cells = [new_cell("code", f"{helpers}\nfrom math import inf, nan", "helpers")]
    exercises = {exercise.question.id: exercise for exercise in assignment.automatic}

    def graded_cell(source, id, *, solution, points=None):
        fields = {"grade_id": id, "solution": solution, "locked": not solution, "task": False}
        fields |= {"grade": False} if solution else {"grade": True, "points": points}
        return new_cell("code", source, id, nbgrader=fields | {"schema_version": 3})

    for cell in question_cells(assignment):
        question = cell["metadata"]["p2pcredit"]["question"]
        if role(cell) == "check":
            expected = key.questions[question].records
            for number, part in enumerate(exercises[question].question.parts):
                got = f"_values.to_plain({part.value})"
                arguments = f"{expected[number]['value']!r}, {got}, {part.tolerance}"
                test = f"assert not _compare.difference({arguments})"
                cells.append(
                    graded_cell(test, f"{question}-{number}", solution=False, points=part.points)
                )
        elif role(cell) == "answer" and question in exercises:
            cells.append(graded_cell(exercises[question].solution, cell["id"], solution=True))
        else:
            source = f"seed = {SEED}" if role(cell) == "parameters" else cell["source"]
            cells.append(new_cell(cell["cell_type"], source, cell["id"]))
    return new_notebook(cells)


def points_in(path, student, points):
    with path.open(encoding="utf-8-sig") as file:
        return {row[student]: float(row[points]) for row in csv.DictReader(file)}


def test_a_class_against_nbgrader(chapter, compare, tmp_path):
    assignment, _, key = chapter
    command = our_class(tmp_path, chapter, CLASS)
    save(tmp_path / "source/ps/ps.ipynb", nbgrader_source(assignment, key), {})
    run("nbgrader", "generate_assignment", "ps", cwd=tmp_path)
    released = json.loads((tmp_path / "release/ps/ps.ipynb").read_bytes())
    for student in range(CLASS):
        save(
            tmp_path / f"submitted/s{student}/ps/ps.ipynb",
            released,
            answers_of(student, assignment),
        )

    compare(
        f"Grading {CLASS} submissions of {CHAPTER} on two cores, against nbgrader autograde",
        lambda: run("p2pcredit", *command, cwd=tmp_path),
        lambda: run("nbgrader", "autograde", "ps", cwd=tmp_path),
        target=6,
    )
    run("nbgrader", "export", "--to", "theirs.csv", cwd=tmp_path)
    ours = points_in(tmp_path / "out/grades.csv", "student", "points")
    assert ours == points_in(tmp_path / "theirs.csv", "student_id", "score")
    assert len(set(ours.values())) > 1


def time_and_memory(command, cwd):
    """Return the seconds, and the peak resident memory of all the command's processes together."""
    start, peak = time.perf_counter(), 0
    program = Path(sys.executable).with_name("p2pcredit")
    with psutil.Popen([program, *command], cwd=cwd, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 2**20


def test_ten_times_the_class_and_a_regrade(chapter, report, timed, tmp_path):
    measured = []
    for size in (CLASS, 10 * CLASS):
        folder = tmp_path / str(size)
        command = our_class(folder, chapter, size)
        measured.append(time_and_memory(command, folder))
        first = (folder / "out/grades.csv").read_bytes()
        seconds, _ = timed(lambda: run("p2pcredit", *command, cwd=folder))  # noqa: B023
        assert (folder / "out/grades.csv").read_bytes() == first
        assert len(first.splitlines()) == size + 1
        report(f"Regrading {size} submissions with nothing changed", seconds, " s", at_most=3)
    (short, low), (long, high) = measured
    job = f"Grading {10 * CLASS} submissions against {CLASS}"
    report(
        f"{job}: time", long / short, "x", at_most=11, detail=f"{long:.0f} s against {short:.0f} s"
    )
    report(
        f"{job}: memory", high / low, "x", at_most=1.1, detail=f"{high:.0f} MB against {low:.0f} MB"
    )
