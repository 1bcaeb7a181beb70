"""List the files of a folder or zip. A zip is read in place and never unpacked."""

import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from p2pcredit.errors import CourseError
from p2pcredit.exercises.submission import Unreadable

MAX_FILE_BYTES = 100 * 2**20
MAX_ZIP_BYTES = 8 * 2**30
MAX_FILES = 20_000
NOT_A_NOTEBOOK = "not a notebook"
_CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Upload:
    """One file, not yet read. Of a student's files, the newest has the highest ``order``.

    ``sent`` orders files across downloads too. It is 0 for a date on disk, which copying changes.
    """

    parts: tuple[str, ...]
    size: int
    order: float
    open: Callable[[], IO[bytes]]
    refusal: str = ""
    sent: float = 0

    def read(self) -> bytes:
        """Return the contents if they may be a notebook, whatever the file is called."""
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            with self.open() as file:
                start = file.read(4096)
                if not self.parts[-1].lower().endswith(".ipynb") and b'"cell' not in start:
                    raise Unreadable(NOT_A_NOTEBOOK)
                if self.size > MAX_FILE_BYTES:
                    raise Unreadable(f"the file is over {MAX_FILE_BYTES // 2**20} MB")
                return start + file.read(MAX_FILE_BYTES)
        except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise Unreadable("the file is damaged, encrypted or cannot be opened") from error


@contextmanager
def uploads(path: Path, *, skip: Path) -> Iterator[list[Upload]]:
    """List the files of a folder or zip, less clutter and the folder ``skip``; or one file."""
    if path.is_dir():
        files = [f for f in sorted(path.rglob("*")) if not f.is_dir() and skip not in f.parents]
        yield _without_clutter([_from_disk(file, file.relative_to(path).parts) for file in files])
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError) as error:
            raise CourseError(f"{path} is not a whole zip file. Download it again.") from error
        with archive:
            members = [_from_zip(archive, m) for m in archive.infolist() if not m.is_dir()]
            yield _without_clutter(members)
    else:
        yield [_from_disk(path, (path.name,))]


def _from_disk(path: Path, parts: tuple[str, ...]) -> Upload:
    status = path.lstat()
    refusal = "" if stat.S_ISREG(status.st_mode) else "a link, not a file"
    return Upload(_tidy(parts), status.st_size, status.st_mtime, lambda: path.open("rb"), refusal)


def _from_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Upload:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Canvas write UTF-8 names without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    path = PurePosixPath(name.replace("\\", "/"))
    parts, refusal = path.parts or ("unnamed",), ""
    if path.is_absolute() or ".." in parts or re.match(r"[A-Za-z]:/", path.as_posix()):
        parts, refusal = (path.name.lstrip(".") or "unnamed",), "its path leads outside the zip"
    elif stat.S_ISLNK(member.external_attr >> 16):
        refusal = "a link, not a file"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        refusal = "it is compressed in an unusual way"  # which could expand without limit
    order = float("".join(f"{field:02}" for field in member.date_time))
    opener = partial(archive.open, member)
    return Upload(_tidy(parts), member.file_size, order, opener, refusal, sent=order)


def _tidy(parts: tuple[str, ...]) -> tuple[str, ...]:
    """Give an accent one spelling, whichever system wrote it."""
    return tuple(unicodedata.normalize("NFC", p.encode(errors="replace").decode()) for p in parts)


def _without_clutter(files: list[Upload]) -> list[Upload]:
    kept = [f for f in files if not any(p.startswith(".") or p in _CLUTTER for p in f.parts)]
    size = sum(file.size for file in kept if file.size <= MAX_FILE_BYTES)
    if len(kept) > MAX_FILES or size > MAX_ZIP_BYTES:
        raise CourseError(
            f"There are {len(kept):,} files with {size / 2**30:.1f} GB. The limits are "
            f"{MAX_FILES:,} and {MAX_ZIP_BYTES // 2**30} GB: grade them in parts, with one --out."
        )
    return kept
