"""Refusals that a user can act on. Each entry point turns them into its own kind of answer, once."""

from collections.abc import Iterable

from annotation.i18n import gettext as _


class Refused(Exception):
    """`reason` is a sentence for the user; `problems` lists the details, such as a file's bad lines."""

    status = 409
    code = "refused"

    def __init__(self, reason: str, problems: Iterable[str] = ()) -> None:
        self.reason = reason
        self.problems = tuple(problems)
        super().__init__("\n".join((reason, *self.problems)))

    def to_dict(self) -> dict[str, object]:
        return {"reason": self.reason, "code": self.code, "problems": self.problems}


class BadInput(Refused):
    status = 400
    code = "bad_input"


class TooLarge(BadInput):
    status = 413
    code = "too_large"


class TooOften(Refused):
    status = 429
    code = "too_often"


class Forbidden(Refused):
    status = 403
    code = "forbidden"


class Sealed(Forbidden):
    """A blinding rule keeps this from the viewer for now."""

    code = "sealed"


class NotFound(Refused):
    """Missing, or hidden from the viewer: the two look alike."""

    status = 404
    code = "not_found"

    def __init__(self) -> None:
        super().__init__(_("There is nothing here, or you are not a member of its study."))


class NeedsConfirmation(Refused):
    code = "needs_confirmation"


class WouldExpose(Refused):
    """Going on would record a new exposure, and the viewer has not been warned yet."""

    code = "would_expose"


class Locked(Refused):
    code = "locked"


class Conflict(Refused):
    """The answer was changed elsewhere since the sender last saw it."""

    code = "conflict"
