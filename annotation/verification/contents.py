"""A bundle's scenes, codebooks, sheets and runs, each checked against the ledger as it is read."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.analysis import Column, Patterns
from annotation.errors import BadInput
from annotation.formats import fingerprints, limits
from annotation.formats.bundle import layout
from annotation.formats.bundle.facts import Replies, RunShown
from annotation.formats.bundle.history import Entry, History, Mismatch, in_order
from annotation.formats.bundle.reading import Archive
from annotation.formats.codebook import Codebook, parse_codebook
from annotation.formats.fingerprints import Record
from annotation.formats.words import quote
from annotation.i18n import gettext as _
from annotation.verification import shapes
from reliability import Rater


@dataclass(frozen=True, slots=True)
class Scene:
    slot: int
    place: int  # In the order of upload.
    key: str
    text_hash: str
    stratum: int
    probability: str


class Contents:
    """Texts, notes and raw output are checked and let go, so memory follows the number of labels."""

    def __init__(self, archive: Archive, manifest: dict[str, Any], history: History) -> None:
        self.archive, self.manifest, self.history = archive, manifest, history
        self.family = history.family(manifest["round"])
        self.opening = self.family[-1]
        self.stored = history.report(manifest["round"], manifest["report"])
        self.locks = history.locks(manifest["round"])
        self._check_order()
        self.salts = self._read_salts()
        self.scene_sets = {one: self._read_scene_set(one) for one in history.scene_sets(manifest["round"])}
        self.plan = self._read_plan()
        self.codebooks: dict[int, Codebook] = {}
        self.codebook = self._read_codebook(self.opening.data["codebook"], self.family[0])
        self._by_key = self._read_scenes()
        self.scenes = self._check_scenes()
        self.columns: list[Column] = []
        self.repeats: list[Column] = []
        for lock in self.locks:
            self._read_sheet(lock)
        self.runs = [self._read_run(number) for number in self.stored.data["runs"]]
        if len({column.rater.name for column in self.columns}) < len(self.columns):
            raise Mismatch(_("ledger.jsonl: two of the round's raters have the same name."))

    def overlap(self, first: str, second: str) -> bool:
        hashes = (fingerprints.unpack_scene_set(self.scene_sets[digest]) for digest in (first, second))
        return first == second or not next(hashes).isdisjoint(next(hashes))

    def _check_order(self) -> None:
        """Each sheet was locked while its round was open, and so before any label in it was revealed."""
        limits.check(len(self.locks), limits.RATERS, _("A bundle may hold at most %(limit)s sheets."))
        earlier: list[Entry] = []
        for opening in self.family:
            number = opening.data["round"]
            closing, reveal = (
                self.history.one(event, number) for event in ("round.closed", "round.revealed")
            )
            locks = self.history.every("sheet.locked", number)
            in_order(*earlier, opening, *locks, closing, reveal, self.stored)
            if len(locks) != closing.data["sheets"]:
                raise shapes.wrong_field(layout.LEDGER, closing.number, "sheets")
            if opening.data["codebook"] != self.opening.data["codebook"]:
                raise shapes.wrong_field(layout.LEDGER, opening.number, "codebook")
            declared = {one.data["rater"]: one.data for one in self.history.every("sheet.started", number)}
            for lock in locks:
                if declared.get(lock.data["rater"], lock.data)["independent"] != lock.data["independent"]:
                    raise shapes.wrong_field(layout.LEDGER, lock.number, "independent")
                if (lock.data["author"] is None) != (lock.data["locked_by"] == "import"):
                    raise shapes.wrong_field(layout.LEDGER, lock.number, "author")
            earlier = [reveal]

    def _read_salts(self) -> dict[str, dict[int, str]]:
        salts = self.archive.document(layout.SALTS)
        shapes.require(salts, shapes.SALTS, layout.SALTS)
        needed = {
            "rounds": [opening.data["round"] for opening in self.family],
            "sheets": [lock.number for lock in self.locks],
            "runs": [run for run in self.stored.data["runs"] if str(run) not in self.stored.data["parts"]],
        }
        for kind, numbers in needed.items():
            if salts[kind].keys() != set(map(str, numbers)):
                raise shapes.wrong_field(layout.SALTS, 1, kind)
        return {kind: {number: salts[kind][str(number)] for number in needed[kind]} for kind in needed}

    def _read_scene_set(self, digest: str) -> bytes:
        name = layout.scene_set_file(digest)
        packed = self.archive.whole(name, 32 * limits.SCENES)
        if hashlib.sha256(packed).hexdigest() != digest or len(packed) % 32:
            raise Mismatch(_("%(name)s was changed: it does not have the hash in its name.") % {"name": name})
        return packed

    def _read_plan(self) -> dict[str, Any]:
        plan = self.archive.document(layout.PLAN)
        _same(plan, self.opening.data["plan"], layout.PLAN, self.opening)
        return plan

    def _read_codebook(self, version: int, first_use: Entry) -> Codebook:
        name, frozen = layout.codebook_file(version), self.history.one("codebook.frozen", version)
        in_order(frozen, first_use)
        if version not in self.codebooks:
            document = self.archive.document(name)
            with shapes.well_formed(name):
                _same(fingerprints.document_hash(document), frozen.data["fingerprint"], name, frozen)
            try:
                self.codebooks[version] = parse_codebook(document, wording_required=False)
            except BadInput as error:
                raise Mismatch(_("%(name)s is not a codebook.") % {"name": name}, error.problems) from None
        return self.codebooks[version]

    def _read_scenes(self) -> dict[str, Scene]:
        shape = {**shapes.SCENE, **(shapes.SCENE_TEXT if self.manifest["texts"] else {})}
        found: dict[str, Scene] = {}
        for line, one in enumerate(self.archive.records(layout.SCENES), 1):
            if line > limits.SCENES:
                limits.check(line, limits.SCENES, _("A bundle may hold at most %(limit)s scenes."))
            shapes.require(one, shape, layout.SCENES, line)
            key = one["scene"]
            if key in found:
                raise shapes.wrong_field(layout.SCENES, line, "scene")
            if "text" in one and fingerprints.text_hash(one["text"]) != one["text_hash"]:
                sentence = _(
                    "scenes.jsonl, line %(line)s: the text of %(scene)s is not the one that was labelled."
                )
                raise Mismatch(sentence % {"line": line, "scene": quote(key)})
            found[key] = Scene(one["slot"], line, key, one["text_hash"], one["stratum"], one["probability"])
        return found

    def _check_scenes(self) -> list[Scene]:
        scenes = sorted(self._by_key.values(), key=lambda scene: scene.slot)
        _same([scene.slot for scene in scenes], list(range(len(scenes))), layout.SCENES, self.opening)
        for opening in self.family:
            records = (
                {"scene": s.key, "text_hash": s.text_hash, "stratum": s.stratum, "probability": s.probability}
                for s in scenes
            )
            fingerprint = fingerprints.salted_fingerprint(
                records, self.salts["rounds"][opening.data["round"]]
            )
            _same(fingerprint, opening.data["fingerprint"], layout.SCENES, opening)
            frame = fingerprints.unpack_scene_set(self.scene_sets[opening.data["scenes"]])
            if len(scenes) != opening.data["size"] or not frame.issuperset(one.text_hash for one in scenes):
                raise shapes.wrong_field(layout.LEDGER, opening.number, "scenes")
        return scenes

    def _read_sheet(self, lock: Entry) -> None:
        name, sheet = layout.sheet_file(lock.number), lock.data
        shape = shapes.with_free_text(shapes.ANSWER, "note", "skipped", texts=self.manifest["texts"])
        first: dict[int, str] = {}
        second: dict[int, str] = {}

        def keep(record: Record, scene: Scene, labels: str) -> bool:
            answers = second if "repeat" in record else first
            is_new = scene.slot not in answers
            answers[scene.slot] = labels
            return is_new

        records = self._records(name, shape, self.codebook, keep)
        if (
            fingerprints.salted_fingerprint(records, self.salts["sheets"][lock.number])
            != sheet["fingerprint"]
        ):
            sentence = _(
                "%(name)s does not match the receipt of %(rater)s (ledger entry %(number)s): it was changed."
            )
            raise Mismatch(sentence % {"name": name, "rater": quote(sheet["rater"]), "number": lock.number})
        rater, exposed = Rater(sheet["rater"], "human", bool(sheet["independent"])), self._exposed(lock)
        self.columns.append(self._column(rater, first, frozenset(self.codebook.by_key), exposed))
        if self.plan["repeat_share"]:
            self.repeats.append(self._column(rater, second, frozenset(self.codebook.by_key), exposed))

    def _exposed(self, lock: Entry) -> set[str]:
        """What the lock admits, which must include all that the ledger shows. It may add other studies'."""
        exposed = fingerprints.unpack_scene_set(self.scene_sets.get(lock.data["exposed"], b""))
        for digest, exposure in {
            one.data["scenes"]: one for one in self.history.exposures_before(lock)
        }.items():
            hidden = fingerprints.unpack_scene_set(self.scene_sets[digest]) - exposed
            if hidden and (scene := next((one for one in self.scenes if one.text_hash in hidden), None)):
                sentence = _(
                    "ledger.jsonl: entry %(lock)s counts %(rater)s as blind to scene %(scene)s, "
                    "but entry %(exposure)s exposed them to it first."
                )
                names = {"lock": lock.number, "rater": quote(lock.data["rater"]), "scene": quote(scene.key)}
                raise Mismatch(sentence % (names | {"exposure": exposure.number}))
        return exposed

    def _read_run(self, number: int) -> RunShown:
        start, end = (self.history.one(event, number) for event in ("run.started", "run.finished"))
        in_order(start, end, self.stored)
        codebook, name = self._read_codebook(start.data["codebook"], start), layout.run_file(number)
        part = self.stored.data["parts"].get(str(number))
        salt = self.salts["rounds"][self.manifest["round"]] if part else self.salts["runs"][number]
        answers: dict[int, str] = {}
        replies, last_place = Replies(), 0

        def keep(record: Record, scene: Scene, labels: str) -> bool:
            nonlocal last_place
            answers[scene.slot] = labels
            if start.data["kind"] != "upload":
                tokens = record.get("prompt_tokens", 0), record.get("completion_tokens", 0)
                replies.add(record.get("model", ""), record.get("missing", {}).values(), *tokens)
            follows, last_place = scene.place > last_place, scene.place
            return follows

        shape = shapes.with_free_text(shapes.REPLY, "raw", texts=self.manifest["texts"])
        fingerprint = fingerprints.salted_fingerprint(self._records(name, shape, codebook, keep), salt)
        _same(fingerprint, (part or end.data)["fingerprint"], name, self.stored if part else end)
        if self.manifest["texts"]:
            name = layout.provenance_file(number)
            with shapes.well_formed(name):
                fingerprint = fingerprints.provenance_hash(dict(self.archive.document(name).items()), salt)
            _same(fingerprint, (part or start.data)["provenance"], name, self.stored if part else start)
        theirs = {feature.fingerprint for feature in codebook.features}
        features = frozenset(one.key for one in self.codebook.features if one.fingerprint in theirs)
        self.columns.append(self._column(Rater(start.data["name"], "machine"), answers, features, set()))
        return RunShown(number, features, replies)

    def _records(
        self, name: str, shape: shapes.Shape, codebook: Codebook, keep: Callable[[Record, Scene, str], bool]
    ) -> Iterator[Record]:
        """`keep` takes each record's labels, and says whether its scene may come at this point."""
        allowed: dict[str, str] = {}
        for line, record in enumerate(self.archive.records(name), 1):
            shapes.require_sparse(record, shape, name, line)
            labels = fingerprints.compact_json(record.get("labels", {}))
            if labels not in allowed and not _fit(record.get("labels", {}), codebook):
                raise shapes.wrong_field(name, line, "labels")
            scene = self._by_key.get(record["scene"])
            labels = allowed.setdefault(labels, labels)  # One string for equal answers.
            if not scene or scene.text_hash != record.get("text_hash") or not keep(record, scene, labels):
                raise shapes.wrong_field(name, line, "scene")
            yield record

    def _column(
        self, rater: Rater, answers: dict[int, str], features: frozenset[str], exposed: set[str]
    ) -> Column:
        blind = (
            np.array([self.scenes[slot].text_hash not in exposed for slot in answers], bool)
            if exposed
            else None
        )
        return Column(rater, np.fromiter(answers, np.int64), Patterns.of(answers.values()), features, blind)


def _fit(labels: dict[str, Any], codebook: Codebook) -> bool:
    try:
        return all(codebook.by_key[key].label(value) == value for key, value in labels.items())
    except (KeyError, BadInput):
        return False


def _same(found: object, recorded: object, name: str, entry: Entry) -> None:
    if found != recorded:
        sentence = _("%(name)s was changed: it is not what ledger entry %(number)s (%(event)s) recorded.")
        raise Mismatch(sentence % {"name": name, "number": entry.number, "event": entry.event})
