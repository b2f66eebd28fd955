import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from django.utils import translation

from annotation import i18n
from annotation.errors import Refused
from annotation.formats import limits


class BlindlockCommand(BaseCommand):
    """Turns a refusal into a message on stderr and a non-zero exit."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        i18n.use_translator(translation.gettext)
        with _as_command_error():
            return super().execute(*args, **options)


def read_file(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    limits.check_file(path.stat().st_size, limit)
    return path.read_bytes()


@contextmanager
def _as_command_error() -> Iterator[None]:
    try:
        yield
    except (Refused, OSError, ImproperlyConfigured) as error:
        raise CommandError(str(error)) from None
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from None


@contextmanager
def exit_on_refusal() -> Iterator[None]:
    """The same, for code that runs before or beside a command."""
    try:
        with _as_command_error():
            yield
    except CommandError as error:
        sys.exit(str(error))
