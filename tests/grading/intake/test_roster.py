"""Which of a student's files counts, over several rounds. Nothing needs to be run for that."""

import zipfile

import pytest

from p2pcredit.errors import CourseError
from p2pcredit.grading.intake.catalogue import Catalogue
from p2pcredit.grading.intake.received import take_in
from p2pcredit.grading.intake.roster import Choices
from p2pcredit.grading.state import State

ANA, BOB = "leeana_101_9001_x.ipynb", "wubob_102_9002_x.ipynb"


def roster(course, path=None):
    state = State(course.out)
    return Choices(state).roster(take_in(path or course.inbox, Catalogue(course.source), state))


def counting(course, path=None):
    return {entry.student: entry.file for entry in roster(course, path).entries}


def work(course, number):
    return course.student(interest=f"interest = {number}")


@pytest.fixture
def archive(course):
    archive = course.zip({ANA: work(course, 1), BOB: work(course, 2)})
    roster(course, archive)
    return archive


def test_a_folder_that_is_used_again_for_late_work_takes_nothing_back(course, archive):
    first = course.hand_in("leeana_101.ipynb", work(course, 3))
    roster(course)
    first.unlink()
    course.hand_in("wubob_102.ipynb", work(course, 4))
    assert "leeana_101.ipynb of leeana_101. To take one out" in roster(course).warnings[0]
    late = {"leeana_101": "leeana_101.ipynb", "wubob_102": "wubob_102.ipynb"}
    assert counting(course, archive) == late


def test_a_student_may_go_back_to_an_earlier_version(course, archive):
    second, third = "leeana_101_9005_x-1.ipynb", "leeana_101_9009_x-2.ipynb"
    roster(course, course.zip({second: work(course, 3), BOB: work(course, 2)}, "second.zip"))
    assert counting(course, archive)["leeana_101"] == second
    roster(course, course.hand_in("wubob_102.ipynb", work(course, 4)))
    newest = course.zip({third: work(course, 1), BOB: work(course, 2)}, "third.zip")
    assert counting(course, newest) == {"leeana_101": third, "wubob_102": "wubob_102.ipynb"}


def download(course, name, file, number, *, day):
    with zipfile.ZipFile(course.folder / name, "w") as archive:
        member = zipfile.ZipInfo(file, (2027, 3, day, 9, 0, 0))
        archive.writestr(member, bytes(work(course, number)))
    return course.folder / name


@pytest.mark.parametrize("was_graded", [False, True])
@pytest.mark.parametrize("name", ["new.zip", "other.zip"])
@pytest.mark.parametrize(
    ("old", "new", "day"),
    [
        (ANA, "leeana_LATE_101_9005_x-1.ipynb", 1),  # Canvas's number decides, and not the date
        (*["Ana Lee_101_assignsubmission_file/x.ipynb"] * 2, 3),
        (*["ana.ipynb"] * 2, 3),
    ],
)
def test_an_older_download_displaces_no_newer_work(course, old, new, day, name, was_graded):
    if was_graded:
        roster(course, download(course, "old.zip", old, 1, day=2))
    (newest,) = roster(course, download(course, "new.zip", new, 2, day=day)).entries
    older = download(course, name, old, 1, day=2)
    for _ in range(2):
        done = roster(course, older)
        assert done.entries == [newest]
        assert "older than ones graded before" in done.warnings[-1]
    rows = course.table("files.csv")
    course.save("files.csv", [row | {"choice": "use" * (row["counts"] == "no")} for row in rows])
    assert roster(course, older).entries[0].cells != newest.cells


def test_a_version_that_was_handed_in_again_outlasts_both_older_downloads(course):
    files = [(f"leeana_101_900{n}_x.ipynb", n % 2) for n in (1, 2, 3, 1, 2)]
    cells = [
        roster(course, download(course, f"{at}.zip", *file, day=1)).entries[0].cells
        for at, file in enumerate(files)
    ]
    assert cells[1] != cells[0] and cells[2:] == [cells[0]] * 3


def test_a_part_of_the_class_and_then_all_of_it_displace_no_late_file(course, archive):
    roster(course, course.hand_in("leeana_101.ipynb", work(course, 3)))
    roster(course, course.zip({BOB: work(course, 2)}))
    whole = course.zip({"smithana_101_9001_x.ipynb": work(course, 1), BOB: work(course, 2)})
    assert counting(course, whole) == {"smithana_101": "leeana_101.ipynb", "wubob_102": BOB}


@pytest.mark.parametrize(
    ("file", "decision", "bobs"),
    [
        ("leeana_101.ipynb", {"choice": "Withdraw "}, BOB),
        (ANA, {"choice": "use"}, BOB),
        ("leeana_101.ipynb", {"belongs_to": "wubob_102"}, "leeana_101.ipynb"),
        ("leeana_101.ipynb", {"belongs_to": "102"}, "leeana_101.ipynb"),
    ],
)
def test_a_notebook_under_the_wrong_name_is_put_right(course, archive, file, decision, bobs):
    roster(course, course.hand_in("leeana_101.ipynb", work(course, 3)))
    shown = [(row["file"], row["counts"]) for row in course.table("files.csv")]
    assert shown == [(ANA, "no"), ("leeana_101.ipynb", "yes"), (BOB, "yes")]
    course.decide(file, my_note="a slip", **decision)
    for _ in range(2):
        assert counting(course, archive) == {"leeana_101": ANA, "wubob_102": bobs}
    assert "a slip" in [row["my_note"] for row in course.table("files.csv")]


def test_grading_the_real_notebook_again_restores_it(course, archive):
    roster(course, course.hand_in("leeana_101.ipynb", work(course, 3)))
    roster(course, course.hand_in(ANA, work(course, 1)))
    assert counting(course, archive)["leeana_101"] == ANA


def test_a_file_that_is_put_back_counts_again(course):
    cells = []
    for number in (1, 2, 1):
        course.hand_in("ana.ipynb", work(course, number))
        cells.append(roster(course).entries[0].cells)
    assert cells[0] == cells[2] != cells[1]


def test_a_number_under_another_name_is_pointed_out_until_it_is_confirmed(course, archive):
    course.hand_in("leeana_102.ipynb", work(course, 3))
    assert "number 102 in Canvas, who is wubob_102" in roster(course).warnings[0]
    course.decide("leeana_102.ipynb", belongs_to="102")
    assert roster(course).warnings == []


def test_a_wrong_chapter_that_was_replaced_in_the_zip_leaves_no_row(course, archive):
    course.write_solutions(name="02-other")
    roster(course, course.zip({"cy_103_9003_x.ipynb": course.handout("02-other")}, "more.zip"))
    done = roster(course, course.zip({"cy_103_9004_x.ipynb": work(course, 3)}, "more.zip"))
    assert [entry.assignment for entry in done.entries] == ["01-loans"] * 3


def test_a_folder_that_fills_up_turns_from_one_student_into_a_class(course):
    course.hand_in("week 4/ana.ipynb", work(course, 1))
    assert counting(course) == {"week 4": "ana.ipynb"}
    course.hand_in("week 4/bob.ipynb", work(course, 2))
    students = {entry.student: entry.aliases for entry in roster(course).entries}
    assert students == {"ana": ["week 4"], "bob": []}  # so her marks follow her


def test_a_students_late_folder_is_not_taken_for_a_class(course, archive):
    course.hand_in("leeana_101/draft.ipynb", course.handout())
    course.hand_in("leeana_101/final.ipynb", work(course, 3))
    assert counting(course) == {"leeana_101": "final.ipynb", "wubob_102": BOB}


def test_a_choice_for_no_file_is_reported(course, archive):
    course.decide(ANA, choice="withdraw", id="f0")
    assert "no file has its id" in roster(course, archive).warnings[0]


def test_a_class_may_be_withdrawn_to_the_last_file(course):
    roster(course, course.hand_in("ana.ipynb", work(course, 1)))
    course.decide("ana.ipynb", choice="withdraw")
    assert course.grade().results == []


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({"choice": "yes"}, "Row 2 .* must be use, withdraw or empty, not 'yes'"),
        ({"choice": "use"}, "says to use 2 files of leeana_101"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_refused(course, archive, decision, message):
    roster(course, course.hand_in("leeana_101.ipynb", work(course, 3)))
    course.decide("leeana_101.ipynb", choice="use")
    course.decide(ANA, **decision)
    with pytest.raises(CourseError, match=message):
        roster(course, archive)
