from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from annotation.errors import NotFound
from annotation.formats import options as reading
from annotation.gate import access
from annotation.management.base import BlindlockCommand, read_file
from annotation.models import Member, Role
from annotation.operations import accounts, codebooks, label_files, label_imports, scenes
from annotation.transfers import Upload


class Command(BlindlockCommand):
    help = "Import scenes or labels into a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="what", required=True)
        about_labels = "labels; importing or previewing them exposes the account to their scenes"
        labels = kinds.add_parser("labels", help=about_labels, description=f"Import {about_labels}.")
        for one in (kinds.add_parser("scenes", help="scenes, with their metadata"), labels):
            one.add_argument("file", type=Path)
            one.add_argument("--study", type=int, required=True, metavar="N", help="as in /studies/N/")
            one.add_argument("--as", dest="username", required=True, help="an admin of the study")
            one.add_argument(
                "--preview", action="store_true", help="only print how the file is read, as JSON"
            )
            reading.add_arguments(one)
        into = labels.add_mutually_exclusive_group().add_argument
        into("--codebook", type=int, metavar="VERSION", help="for machines' labels (default: the newest)")
        into("--round", type=int, metavar="N", help="import people's labels into the open round /rounds/N/")
        labels.add_argument(
            "--independent", action="store_true", help="the people had no part in the codebook or scenes"
        )

    def handle(self, *args: Any, file: Path, username: str, study: int, **given: Any) -> None:
        admin = access.member(accounts.by_name(username), study, Role.ADMIN)
        upload = Upload(read_file(file), file.name, reading.from_arguments(given))
        preview, store = _operations(admin, given)
        if given["preview"]:
            self.stdout.write(orjson.dumps(asdict(preview(*upload)), option=orjson.OPT_INDENT_2).decode())
        else:
            done = store(*upload)
            self.stdout.write("\n".join([done.summary, *done.notices]))


def _operations(admin: Member, given: dict[str, Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The preview and the import that the arguments ask for, each waiting for the file."""
    actor, study = admin.user, admin.study_id
    if given["what"] == "scenes":
        return partial(scenes.preview_scenes, actor, study), partial(scenes.import_scenes, actor, study)
    if given["round"] is not None:
        round_ = access.round_(actor, given["round"])[1]
        if round_.study_id != study:
            raise NotFound
        return (
            partial(label_files.preview_sheets, actor, round_.id),
            partial(label_imports.import_sheets, actor, round_.id, independent=given["independent"]),
        )
    codebook = codebooks.by_version(study, given["codebook"])
    return (
        partial(label_files.preview_machine_labels, actor, study, codebook.id),
        partial(label_imports.import_machine_labels, actor, study, codebook.id),
    )
