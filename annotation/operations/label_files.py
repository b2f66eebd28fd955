"""Reading a label file for a study. Whatever comes of it, previews and refusals too, is an exposure."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from annotation.errors import BadInput
from annotation.formats import limits
from annotation.formats.labels import LabelFile, read_labels
from annotation.formats.options import ReadOptions
from annotation.formats.survey import Source, Survey, survey
from annotation.formats.table import Reading
from annotation.formats.words import quote, quote_all
from annotation.gate import access, exposure
from annotation.models import Codebook, Member, Role, Scene, SceneSet, User
from annotation.operations import codebooks


@dataclass(frozen=True)
class RaterCount:
    name: str
    kind: str = ""  # Empty until the file can be read.
    scenes: int | None = None
    labels: int | None = None


@dataclass
class LabelPreview:
    reading: Reading | None = None
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    raters: list[RaterCount] = field(default_factory=list)


class Reader:
    """One admin's file, against a codebook and the study's scenes. Use it outside any transaction,
    so that a refusal cannot roll the exposure back."""

    def __init__(
        self, admin: Member, codebook: Codebook, data: bytes, name: str, options: ReadOptions, *, people: bool
    ) -> None:
        self.admin, self.codebook, self.data, self.name, self.people = admin, codebook, data, name, people
        self.options = options if people else options.with_default_kind("machine")
        rows = Scene.objects.filter(study=admin.study_id).values_list("key", "id", "text_hash")
        if not rows:
            raise BadInput(_("Upload the scenes first. Labels are matched to them by id."))
        self.scenes: Mapping[str, tuple[str, int, str]] = {row[0]: row for row in rows}
        self._sets: dict[frozenset[str], str] = {}

    def read(self) -> LabelFile:
        try:
            file = self._read()
        except BadInput:
            self._expose("upload", self._survey())
            raise
        exposure.record(self.admin, "upload", "labels", self.scene_set(set().union(*file.labels.values())))
        return file

    def preview(self) -> LabelPreview:
        found = self._survey()
        self._expose("preview", found)
        preview = LabelPreview()
        if found:
            preview.reading, preview.sources = found.reading, found.sources
            preview.raters = list(map(RaterCount, found.raters[: limits.RATERS]))
        try:
            file = self._read()
        except BadInput as error:
            preview.problems = [error.reason, *error.problems]
        else:
            preview.notices = file.notices
            preview.raters = [
                RaterCount(rater, file.kinds[rater], len(labels), sum(map(len, labels.values())))
                for rater, labels in sorted(file.labels.items())
            ]
        return preview

    def scene_set(self, keys: Iterable[str]) -> str:
        """Remembered, because a file's raters have usually labelled the same scenes."""
        wanted = frozenset(keys)
        if wanted not in self._sets:
            self._sets[wanted] = SceneSet.store(self.scenes[key][2] for key in wanted)
        return self._sets[wanted]

    def _read(self) -> LabelFile:
        content = self.codebook.content
        file = read_labels(self.data, self.name, content, self.options, known_scenes=self.scenes)
        if not self.people and (humans := raters_of_kind(file, "human")):
            sentence = _(
                "%(name)s holds people's labels (%(raters)s), which are never stored as a machine's. "
                "Remove those rows, or import the file into an open round."
            )
            raise BadInput(sentence % {"name": quote(self.name), "raters": quote_all(humans)})
        return file

    def _survey(self) -> Survey | None:
        with suppress(BadInput):
            return survey(self.data, self.name, self.codebook.content, self.options)
        return None

    def _expose(self, what: str, found: Survey | None) -> None:
        """To the file's scenes. An id that the study lacks may stand for any scene, and so exposes to all."""
        keys: Iterable[str] = self.scenes
        if found and found.scenes and found.scenes <= self.scenes.keys():
            # The wrong column may have been chosen for the ids, while the rows on show name other scenes.
            on_show = {cell.strip() for row in found.reading.first_rows for cell in row}
            keys = found.scenes | (on_show & self.scenes.keys())
        exposure.record(self.admin, what, "labels", self.scene_set(keys))


def raters_of_kind(file: LabelFile, kind: str) -> list[str]:
    return [rater for rater, found in file.kinds.items() if found == kind]


def preview_machine_labels(
    actor: User, study_id: int, codebook_id: int, data: bytes, name: str, options: ReadOptions
) -> LabelPreview:
    admin = access.member(actor, study_id, Role.ADMIN)
    return Reader(
        admin, codebooks.in_study(study_id, codebook_id), data, name, options, people=False
    ).preview()


def preview_sheets(actor: User, round_id: int, data: bytes, name: str, options: ReadOptions) -> LabelPreview:
    admin, round_ = access.round_(actor, round_id, Role.ADMIN)
    return Reader(admin, round_.codebook, data, name, options, people=True).preview()
