import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rich.console import Console
from rich.progress import Progress

from annotation.errors import BadInput, Refused
from annotation.formats.documents import load_document, to_utf8
from annotation.gate import access
from annotation.labelers.driver import MAX_CONCURRENCY
from annotation.management.base import BlindlockCommand, read_file
from annotation.models import MachineRun, Role, User
from annotation.operations import accounts, codebooks, endpoints, labelers, run_control

SETTINGS_BYTES = settings.DATA_UPLOAD_MAX_MEMORY_SIZE  # As when the API is sent them.


class Command(BlindlockCommand):
    help = "Start a rule detector or an LLM on a study's scenes. The worker carries it out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", help="the run's name in reports")
        add("--study", type=int, required=True, metavar="ID")
        add("--as", dest="username", required=True, help="one of the study's admins")
        add("--codebook", type=int, metavar="VERSION", help="default: the newest")
        add("--round", type=int, metavar="ID", help="label only this round's scenes")
        labeler = parser.add_mutually_exclusive_group(required=True).add_argument
        labeler("--rules", type=Path, metavar="FILE", help="run the detector with these rules (YAML or JSON)")
        labeler("--model", help="run this LLM")
        add("--language-field", default="language")
        add("--endpoint", default=endpoints.DEFAULT)
        add("--prompt", type=Path, metavar="FILE", help="default: built from the codebook")
        add("--concurrency", type=int, default=4, choices=range(1, MAX_CONCURRENCY + 1), metavar="N")
        add("--token-cap", type=int, metavar="N")
        add("--dry-run", action="store_true", help="check the settings and show an LLM's estimate only")
        add("--wait", action="store_true", help="show progress until the run ends")

    def handle(self, *args: Any, **options: Any) -> None:
        user = accounts.by_name(options["username"])
        if options["token_cap"] is not None and not 0 < options["token_cap"] <= 10**15:
            raise BadInput(_("The token cap must be a positive number."))
        labeler = _labeler(user, options)
        if labeler.kind == MachineRun.Kind.LLM:
            forecast = run_control.forecast(user, labeler, options["round"])
            self.stdout.write(_("%(scenes)s scenes go to %(url)s: about %(tokens)s tokens.") % vars(forecast))
        if options["dry_run"]:
            return
        chosen = {name: options[name] for name in ("concurrency", "token_cap")}
        run = run_control.start_run(user, labeler, options["name"], round_id=options["round"], **chosen)
        self.stdout.write(_("Run %(id)s is queued.") % {"id": run.id})
        if options["wait"]:
            _wait(run)
            self.stdout.write(_("%(done)s scenes done, %(failed)s failed.") % vars(run))


def _labeler(user: User, options: dict[str, Any]) -> labelers.Labeler:
    admin = access.member(user, options["study"], Role.ADMIN)
    codebook = codebooks.by_version(admin.study_id, options["codebook"])
    if options["rules"]:
        rules = load_document(read_file(options["rules"], SETTINGS_BYTES))
        return labelers.detector(codebook, rules, options["language_field"])
    prompt = to_utf8(read_file(options["prompt"], SETTINGS_BYTES))[0].decode() if options["prompt"] else ""
    return labelers.llm(codebook, options["model"], options["endpoint"], prompt)


def _wait(run: MachineRun) -> None:
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=run.total)
        while run.is_under_way:
            time.sleep(0.2)
            run.refresh_from_db(fields=["status", "done", "failed", "error"])
            progress.update(task, completed=run.done)
    if run.status != MachineRun.Status.FINISHED:
        raise Refused(run.error or _("The run was cancelled."))
