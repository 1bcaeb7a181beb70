"""The student's workspace, and JupyterLab on it."""

import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from playwright.sync_api import expect

from p2pcredit.course import workspace
from p2pcredit.errors import CourseError
from p2pcredit.paths import COURSE_ROOT

QUESTION = 'id = "interest"\ntitle = "Interest"\nkind = "fixed"\nvalue = "interest"'
LESSON = """\
See the [overview](index.md), the [exercises](exercises.md) and the [data](../../book/data.md#a).

:::{dropdown} Why?
Because.
:::"""
COMPUTED = """\
from IPython.display import Markdown
Markdown(f"{1 + 1} {{term}}`loans`: [more](index.md)\\n:::{{dropdown}} All\\nOf them.\\n:::")"""
WRITTEN = 'id = "why"\ntitle = "Why"\nkind = "written"\npoints = 1\nrubric = "Any."'


def fill(root, folder):
    return [*workspace.copy_pages(root, folder), *workspace.write_exercises(root, folder)]


def code(source, tag):
    return new_code_cell(source, metadata={"tags": [tag]})


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    chapter = root / "chapters/01-loans"
    chapter.mkdir(parents=True)
    (root / "book").mkdir()
    (root / "book/data.md").write_text("# Data")
    (root / "book/instructor-guide.md").write_text("# For instructors")
    (chapter / "index.md").write_text("# Loans\n\n[First](1-first.ipynb)")
    (chapter / "data").mkdir()
    (chapter / "data/rates.csv").write_text("rate")
    (chapter / "exercises.md").write_text("# Exercises")
    lesson = [new_markdown_cell(f"# A first lesson\n{LESSON}"), code("assert x", "remove-cell")]
    lesson.append(code(COMPUTED, "remove-input"))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=lesson, metadata=kernel), chapter / "1-first.ipynb")
    solutions = [
        code("seed = 0", "parameters"),
        new_raw_cell(QUESTION, metadata={"tags": ["question"]}),
        code("interest = 120 / 12  # MODEL SOLUTION", "answer"),
        code("# Hint: The rate is for a year.\ninterest = 120", "mistake"),
        new_raw_cell(WRITTEN, metadata={"tags": ["question"]}),
        new_markdown_cell("MODEL SOLUTION", metadata={"tags": ["answer"]}),
    ]
    nbformat.write(new_notebook(cells=solutions), chapter / "solutions.ipynb")
    return root


def test_the_code_that_the_book_hides_starts_folded(root, tmp_path):
    fill(root, tmp_path)
    lesson = nbformat.read(tmp_path / "01-loans/1-first.ipynb", as_version=4)
    assert lesson.cells[-1].metadata.jupyter.source_hidden


def test_a_workspace_has_lessons_and_exercises_whose_links_work_and_no_solution(root, tmp_path):
    added = fill(root, tmp_path)
    assert {path.relative_to(tmp_path).as_posix() for path in added} == {
        "start.ipynb",
        "01-loans/index.ipynb",
        "01-loans/1-first.ipynb",
        "01-loans/exercises.ipynb",
        "01-loans/data/rates.csv",
        "book/data.ipynb",
    }
    links = []
    for path in (path for path in added if path.suffix == ".ipynb"):
        text = path.read_text()
        nbformat.validate(json.loads(text))
        assert not re.search("MODEL SOLUTION|assert x", text)
        links += [path.parent / link for link in re.findall(r"\]\((.*?)\)", text)]
    assert [link.exists() for link in links] == [True] * 8
    assert "[A first lesson](01-loans/1-first.ipynb)" in (tmp_path / "start.ipynb").read_text()


def test_the_books_own_pages_come_along_and_read_well(tmp_path):
    root, folder = tmp_path / "course", tmp_path / "workspace"
    pages = {
        "chapters/01-loans/index.md": "# Loans\n[Trial](../../book/trial.ipynb)",
        "book/glossary.md": "# Words\n:::{glossary}\nAUC\n  Ranks {term}`loans <loan>`.\n:::",
        "book/sources.md": ":::{note}\nSee [`fit`](api/index.md).\n:::",
        "book/unlinked.md": "",
    }
    for name, text in pages.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    trial = new_markdown_cell("[Sources](sources.md), [loans](../chapters/01-loans/index.md)")
    nbformat.write(new_notebook(cells=[trial]), root / "book/trial.ipynb")
    texts = {p: nbformat.read(p, 4).cells[0].source for p in fill(root, folder)}
    assert {path.stem for path in texts} == {"start", "index", "glossary", "trial", "sources"}
    links = [p.parent / link for p in texts for link in re.findall(r"\]\((.*?)\)", texts[p])]
    assert [link.exists() for link in links] == [True] * 5
    assert texts[folder / "book/glossary.ipynb"] == "# Words\n**AUC**\\\nRanks loans.\n"
    assert texts[folder / "book/sources.ipynb"] == ":::{note}\nSee `fit`.\n:::"


def test_no_link_in_the_real_course_is_dead_in_the_workspace(tmp_path):
    pages = [
        path for path in workspace.copy_pages(COURSE_ROOT, tmp_path) if path.suffix == ".ipynb"
    ]
    dead = [
        f"{page.relative_to(tmp_path)}: {link}"
        for page in pages
        for cell in json.loads(page.read_bytes())["cells"]
        for link in re.findall(r"\]\(([\w./-]+\.\w{2,5})[)#]", cell["source"])
        if not ((page.parent / link).exists() or link.endswith("exercises.ipynb"))
    ]
    assert len(pages) > 50 and dead == []


def test_a_quiz_has_a_dropdown_for_each_choice(tmp_path):
    quiz = next(COURSE_ROOT.glob("chapters/*/quiz.toml"))
    workspace.copy_pages(COURSE_ROOT, tmp_path)
    text = nbformat.read(tmp_path / quiz.parent.name / "quiz.ipynb", 4).cells[0].source
    assert text.count(":::{dropdown}") == quiz.read_text().count("[[item.choice]]")
    assert text.count("**Right.**") == quiz.read_text().count("[[item]]")


def test_filling_it_again_restores_what_is_missing_and_overwrites_nothing(root, tmp_path):
    *kept, removed = fill(root, tmp_path)
    for path in kept:
        path.write_text("my work")
    removed.rename(tmp_path / "mine.ipynb")
    assert fill(root, tmp_path) == [removed]
    assert {path.read_text() for path in kept} == {"my work"}


@pytest.mark.parametrize("folder", [".", "chapters", "chapters/01-loans"])
def test_the_course_itself_cannot_be_a_workspace(root, folder):
    with pytest.raises(CourseError, match="holds the course's solutions"):
        fill(root, root / folder)


@pytest.mark.parametrize("inside", [".", "01-loans/data"])
def test_run_inside_a_workspace_the_command_means_that_one(root, tmp_path, monkeypatch, inside):
    monkeypatch.chdir(tmp_path)
    folder = workspace.default_folder(root)
    workspace.copy_pages(root, folder)
    monkeypatch.chdir(folder / inside)
    assert workspace.default_folder(root) == folder == tmp_path / "workspace"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no os.nice")
def test_jupyterlab_gets_the_processor_before_the_exercises_do(tmp_path):
    script = (
        "import os; from p2pcredit.course.workspace import jupyterlab\n"
        "with jupyterlab('.', browser=False, port=None) as server:\n"
        "    print(os.getpriority(os.PRIO_PROCESS, server.pid), os.nice(0))\n"
        "    server.kill()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert list(map(int, printed.split())) == [os.nice(0), min(os.nice(0) + 10, 19)]


@pytest.fixture
def lab_url(root, start_lab, tmp_path):
    """Start `p2pcredit lab` on the small course."""
    command = (
        "import pathlib, p2pcredit.paths as paths;"
        f"paths.COURSE_ROOT = pathlib.Path({str(root)!r});"
        "from p2pcredit.cli import main; main()"
    )
    return start_lab(command, "lab", tmp_path / "workspace", "--no-browser")


def run_all(page, notebook):
    notebook.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").first.wait_for()
    page.get_by_text("(ipykernel) | Idle").wait_for()  # a cell run before this is dropped
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()


def test_a_student_reads_a_lesson_answers_and_checks(browser, lab_url):
    page = browser.new_page(viewport={"width": 1280, "height": 1600})
    page.set_default_timeout(120_000)
    page.goto(lab_url)
    page.get_by_role("link", name="A first lesson").click()
    lesson = page.locator(".jp-NotebookPanel", has_text="See the overview")
    run_all(page, lesson)
    # jupyterlab-myst draws the directives, both in the text and in what a cell computes.
    for title, body in [("Why?", "Because."), ("All", "Of them.")]:
        dropdown = lesson.locator("details", has_text=body)
        dropdown.locator("summary", has_text=title).click()
        dropdown.get_by_text(body).wait_for()
    lesson.get_by_role("link", name="more").click()
    page.get_by_role("link", name="First", exact=True).click()

    lesson.get_by_role("link", name="exercises").click()
    notebook = page.locator(".jp-NotebookPanel", has_text="Question 1")
    answer = notebook.locator(".jp-CodeCell", has_text="interest = ").locator(".cm-content")
    for typed, notice in [("120", "The rate is for a year."), ("10", "Score: 1 of 1 point")]:
        answer.fill(f"interest = {typed}")
        run_all(page, notebook)
        expect(notebook.get_by_text(notice)).to_be_visible(timeout=120_000)

    notebook.locator("em", has_text="Click here, press Enter, and write").click()
    page.keyboard.press("Enter")
    notebook.locator(".jp-MarkdownCell .cm-focused").wait_for()
    page.keyboard.type("many days")  # in command mode, each letter would be a shortcut
    expect(notebook.locator(".jp-MarkdownCell", has_text="many days")).to_be_visible()
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
