"""The time budget of the lessons, as the last build measured it, and the cost of an edit."""

import shutil
import statistics
import subprocess
import sys

import nbformat

from p2pcredit.course.execute import LessonCache
from p2pcredit.paths import COURSE_ROOT

BUILD = """
from pathlib import Path
from p2pcredit.course.build import build_book
print("Lessons run:", build_book(Path.cwd(), Path.cwd() / "_build").lessons_run)
"""


def p2pcredit(*arguments):
    command = [sys.executable, "-m", "p2pcredit", *arguments]
    return subprocess.run(command, cwd=COURSE_ROOT, check=True, capture_output=True, text=True)


def test_build_with_nothing_changed(timed, report):
    p2pcredit("build")
    seconds, done = timed(lambda: p2pcredit("build"))
    assert "Lessons: 0 run" in done.stdout
    report("`p2pcredit build` with nothing changed", seconds, " s", at_most=15)
    report("`p2pcredit --help`", timed(lambda: p2pcredit("--help"), 3)[0], " s", at_most=0.5)


def test_build_after_editing_one_lesson(tmp_path, timed, report):
    """Edit a copy of the built course. A new heading shows on other pages, so all are rendered."""
    for name in ("book", "chapters", "data", "_build/executed", "_build/handouts"):
        shutil.copytree(COURSE_ROOT / name, tmp_path / name)
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(COURSE_ROOT / name, tmp_path)
    lesson = min(tmp_path.glob("chapters/*/[0-9]*.ipynb"))

    def build():
        command = [sys.executable, "-c", BUILD]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    for what, text in {"a heading": "## One more heading", "a sentence": "One more."}.items():
        notebook = nbformat.read(lesson, as_version=4)
        notebook.cells.append(nbformat.v4.new_markdown_cell(text))
        nbformat.write(notebook, lesson)
        seconds, printed = timed(build)
        assert printed.endswith("Lessons run: 1\n")
        page = tmp_path / "_build" / "html" / lesson.relative_to(tmp_path).with_suffix(".html")
        assert text.lstrip("# ") in page.read_text(encoding="utf-8")
        result = LessonCache(tmp_path, tmp_path / "_build" / "executed").executed[lesson]
        own = nbformat.read(result, as_version=4).metadata["papermill"]["duration"]
        job = f"A build after adding {what} to one lesson, beyond that lesson's time"
        report(job, seconds - own, " s", at_most=15, detail=f"the lesson takes {own:.0f} s")


def test_lessons_keep_to_the_time_budget(report):
    executed = LessonCache(COURSE_ROOT, COURSE_ROOT / "_build" / "executed").executed
    lessons, replications = [], []
    for lesson, result in executed.items():
        seconds = nbformat.read(result, as_version=4).metadata["papermill"]["duration"]
        (replications if "replication" in lesson.name else lessons).append(seconds)
    report("Mean lesson, one core", statistics.mean(lessons), " s", at_most=20)
    report("Slowest lesson, one core", max(lessons), " s", at_most=60)
    report("Slowest replication, one core", max(replications), " s", at_most=90)
