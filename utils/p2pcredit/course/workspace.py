"""A student's own copy of the lessons and exercises, and JupyterLab opened on it."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from p2pcredit.course.quiz import read_quiz
from p2pcredit.errors import CourseError
from p2pcredit.exercises.release import write_handouts
from p2pcredit.exercises.source import data_files
from p2pcredit.exercises.validate import practice_key
from p2pcredit.files import write_whole
from p2pcredit.notebooks.cells import new_cell, new_notebook

START_PAGE = "start.ipynb"
_SETTINGS = Path(__file__).with_name("jupyter")  # these turn off the prompt about Jupyter's news
_GLOSSARY = re.compile(r"^:::\{glossary\}\n(.*?)^:::$", re.MULTILINE | re.DOTALL)
_QUIZ = re.compile(r"^```\{quiz\}\s*^```$", re.MULTILINE)
_PAGE_LINK = re.compile(r"\]\((?!\w+:)([^)\s#]+)\.md(#[^)\s]*)?\)")
_BOOK_LINK = re.compile(r"\]\((?:\.\./book/)?([\w-]+)\.ipynb")
_SITE_ONLY_LINK = re.compile(r"\[([^\[\]]+)\]\((?:\.\./book/)?api/[^)]*\)")
_TERM = re.compile(r"\{\{?term\}\}?`([^`<]+?)\s*(?:<[^`]*>)?`")  # an f-string doubles the braces
_REFERENCE = ("verdicts", "data-sets", "glossary", "notation")
_WELCOME = """\
# Credit risk in peer-to-peer lending

This folder is yours: change anything. Read a lesson by running its cells with Shift+Enter, then do
the chapter's exercises, which check your answers as you go. The command that opened this folder
brings you back, and never overwrites a file. For a clean copy of one, rename yours and run it
again. On your first visit, the exercises take some seconds to appear."""


def default_folder(root: Path) -> Path:
    """Return the workspace in which the command is run, or else a folder ``workspace`` here."""
    here, overviews = Path.cwd(), [f"{chapter.name}/index.ipynb" for chapter in _chapters(root)]
    inside = (f for f in (here, *here.parents) if any((f / name).exists() for name in overviews))
    return next(inside, here / "workspace")


def copy_pages(root: Path, folder: Path) -> list[Path]:
    """Copy the pages and data of the course in ``root`` that ``folder`` lacks, and list them."""
    course = (root / "chapters").resolve()
    if folder.resolve() in (course, *course.parents) or course in folder.resolve().parents:
        raise CourseError(f"{folder} holds the course's solutions. Name a folder of its own.")
    chapters = _chapters(root)
    pages = [page for chapter in chapters for page in _pages(chapter)]
    book = {page.stem: page for page in root.glob("book/*") if page.suffix in (".md", ".ipynb")}
    reference = [book[name] for name in _REFERENCE if name in book]
    pages += reference
    notebooks = {folder / START_PAGE: _start_page(chapters, reference)}
    for page in pages:  # which grows by the pages of the book that they link to
        notebook = _for_jupyterlab(page)
        linked = dict.fromkeys(_BOOK_LINK.findall(_sources(notebook)))
        pages += [book[name] for name in linked if name in book and book[name] not in pages]
        notebooks[folder / page.parent.name / f"{page.stem}.ipynb"] = notebook
    files = {path: json.dumps(notebook, indent=1).encode() for path, notebook in notebooks.items()}
    for chapter in chapters:
        for name, path in data_files(chapter).items():
            files[folder / chapter.name / name] = path.read_bytes()
    added = [path for path in files if not path.exists()]
    for path in added:
        write_whole(path, files[path])
    return added


def write_exercises(root: Path, folder: Path) -> Iterator[Path]:
    """Write the hand-outs that ``folder`` lacks. Each takes a moment, to make its checks."""
    targets = {
        solutions: folder / solutions.parent.name / "exercises.ipynb"
        for chapter in _chapters(root)
        for solutions in chapter.glob("solutions.ipynb")
    }
    if missing := {solutions: path for solutions, path in targets.items() if not path.exists()}:
        yield from (path for _, path in write_handouts(missing, practice_key))


@contextmanager
def jupyterlab(folder: Path, *, browser: bool, port: int | None) -> Iterator[subprocess.Popen]:
    """Start JupyterLab on the start page. Leaving the block waits until it is shut down."""
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    command.append("--allow-root")  # in a container, a student often is
    command += [] if browser else ["--no-browser"]
    command += [] if port is None else [f"--port={port}"]
    # This environment's kernel comes before any other that the user has named python3.
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    settings = [str(_SETTINGS), *filter(None, [os.environ.get("JUPYTER_CONFIG_PATH")])]
    environment["JUPYTER_CONFIG_PATH"] = os.pathsep.join(settings)
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it shuts down
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        if sys.platform != "win32":
            os.nice(10)  # making the exercises must not slow the server, which keeps its priority
        yield server


def _chapters(root: Path) -> list[Path]:
    return sorted(path for path in (root / "chapters").glob("[0-9]*") if path.is_dir())


def _pages(chapter: Path) -> list[Path]:
    return [
        *chapter.glob("index.md"),
        *sorted(chapter.glob("[0-9]*.ipynb")),
        *chapter.glob("quiz.md"),
    ]


def _text(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def _for_jupyterlab(page: Path) -> dict[str, Any]:
    """Make a notebook of a page, without the book's own assertions and with links that work."""
    if page.suffix == ".md":
        text = _QUIZ.sub(lambda _: _quiz(page.with_name("quiz.toml")), _text(page))
        notebook = new_notebook([new_cell("markdown", text, "page")])
    else:
        notebook = json.loads(_text(page))
    cells = [c for c in notebook["cells"] if "remove-cell" not in c["metadata"].get("tags", [])]
    for cell in cells:
        if {"remove-input", "hide-input"} & set(cell["metadata"].get("tags", [])):
            cell["metadata"]["jupyter"] = {"source_hidden": True}
        # Code cells have links too, in the paragraphs that they compute.
        text = "".join(cell["source"]).replace("](../../book/", "](../book/")
        text = _PAGE_LINK.sub(r"](\1.ipynb)", text.replace("](../chapters/", "](../"))
        text = _GLOSSARY.sub(_with_bold_terms, text)
        cell["source"] = _TERM.sub(r"\1", _SITE_ONLY_LINK.sub(r"\1", text))
    return notebook | {"cells": cells}


def _quiz(path: Path) -> str:
    """Lay a quiz out without the site's script: each choice opens to show its explanation."""
    blocks = ["Choose an answer, then click it to see whether it is right, and why."]
    for number, item in enumerate(read_quiz(path).items, start=1):
        blocks.append(f"**{number}.** {item.question.strip()}")
        for choice in item.shuffled("site"):
            title, why = " ".join(choice.text.split()), choice.why.strip()
            lesson = f"See [the lesson]({item.lesson}.ipynb)."
            body = f"**Right.** {why}" if choice.right else f"**No.** {why} {lesson}"
            blocks.append(f":::{{dropdown}} {title}\n{body}\n:::")
    return "\n\n".join(blocks)


def _with_bold_terms(glossary: re.Match[str]) -> str:
    """Rewrite the one directive that jupyterlab-myst does not lay out."""
    entries = re.sub(r"^(\S.*)", r"**\1**\\", glossary[1], flags=re.MULTILINE)
    return re.sub(r"^ +", "", entries, flags=re.MULTILINE)


def _sources(notebook: dict[str, Any]) -> str:
    return "\n".join(cell["source"] for cell in notebook["cells"])


def _title(page: Path) -> str:
    heading = re.search(r"^# (.+)", _sources(_for_jupyterlab(page)), re.MULTILINE)
    return heading[1] if heading else page.stem


def _start_page(chapters: list[Path], reference: list[Path]) -> dict[str, Any]:
    sections = [_WELCOME]
    for chapter in chapters:
        title, links = chapter.name, []
        for page in _pages(chapter):
            if page.stem == "index":
                title = f"{int(chapter.name.split('-')[0])}. {_title(page)}"
            text = "Overview" if page.stem == "index" else _title(page)
            links.append(f"- [{text}]({chapter.name}/{page.stem}.ipynb)")
        if (chapter / "solutions.ipynb").exists():
            links.append(f"- [**Exercises**]({chapter.name}/exercises.ipynb)")
        sections.append("\n".join([f"## {title}\n", *links]))
    if links := [f"- [{_title(page)}](book/{page.stem}.ipynb)" for page in reference]:
        sections.append("\n".join(["## Across the chapters\n", *links]))
    return new_notebook([new_cell("markdown", "\n\n".join(sections), "start")])
