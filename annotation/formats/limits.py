"""Every limit on what a file may hold. docs/formats.md lists them for users."""

from annotation.errors import TooLarge
from annotation.i18n import gettext as _

MIB = 2**20

FILE_BYTES = 512 * MIB
UNPACKED_BYTES = 1024 * MIB
# Small archives get a small allowance, so that a few kilobytes cannot claim a gigabyte of memory.
UNPACKED_FLOOR = 128 * MIB
UNPACKED_RATIO = 300
CODEBOOK_BYTES = 2 * MIB
ARCHIVE_FILES = 250_000
UNPACKING_SECONDS = 300

SCENES = 1_000_000
ROWS = 10_000_000
COLUMNS = 5_000
CELLS = 60_000_000
NESTING = 32

TEXT_LENGTH = 100_000
NAME_LENGTH = 200
FIELD_LENGTH = 1_000
CATEGORY_LENGTH = 500
WORDING_LENGTH = 50_000

FEATURES = 500
CATEGORIES = 500
RATERS = 20_000
PROBLEMS = 50


def check(amount: int, limit: int, sentence: str) -> None:
    """`sentence` is already translated and has a `%(limit)s` placeholder."""
    if amount > limit:
        raise TooLarge(sentence % {"limit": f"{limit:,}"})


def check_file(size: int, limit: int = FILE_BYTES) -> None:
    check(size, limit, _("A file may have at most %(limit)s bytes."))


def check_cells(cells: int) -> None:
    check(cells, CELLS, _("The file has more than %(limit)s cells."))


def check_unpacked(unpacked: int, packed: int) -> None:
    allowed = min(UNPACKED_BYTES, max(UNPACKED_FLOOR, packed * UNPACKED_RATIO))
    if unpacked > allowed:
        raise TooLarge(_("The file unpacks to more than %(limit)s MiB.") % {"limit": f"{allowed // MIB:,}"})


def unpacking_memory(packed: int) -> int:
    """The memory of the process that unpacks a spreadsheet or a Parquet file."""
    return min(8192 * MIB, 768 * MIB + packed * 100)


def check_shape(rows: int, columns: int) -> None:
    check(rows, ROWS, _("The file has more than %(limit)s rows."))
    check(columns, COLUMNS, _("The file has more than %(limit)s columns."))
    check(rows * columns, CELLS, _("The file has more than %(limit)s cells, counting empty ones."))


def too_deep() -> str:
    return _("The file is nested more than %(limit)s levels deep.") % {"limit": NESTING}
