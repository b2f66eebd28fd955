import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

import reliability
from annotation import paper
from annotation.errors import BadInput
from annotation.formats import options as reading
from annotation.formats.codebook import read_codebook
from annotation.formats.labels import read_labels
from annotation.formats.ratings import to_ratings
from annotation.formats.words import parse_number
from annotation.management.base import read_file
from annotation.management.figures import FiguresCommand
from annotation.presentation.terminal import Printer
from annotation.presentation.words import Json, printable

PLAN = {
    "threshold": "the kappa that people must reach (default 0.6)",
    "margin": "the largest gap at which a machine matches them (default 0.1)",
    "epsilon": f"a machine's head start in the alt-test (default {reliability.DEFAULT_EPSILON})",
}
FILE_FORMATS = {"html": "html", "xlsx": "xlsx", "markdown": "md", "latex": "tex"}


class Command(FiguresCommand):
    help = "The full report for a label file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("labels", type=Path, metavar="LABELS", help="such as a CSV of scene,rater,kind,feature,value")
        add("--codebook", type=Path, metavar="FILE", help="scales and categories, as JSON or YAML")
        for name, meaning in PLAN.items():
            add(f"--{name}", type=_share, metavar="X", help=meaning)
        add("--all", action="store_true", help="print every pair, coefficient and test")
        add("--format", choices=("text", "json", *FILE_FORMATS), default="text")
        add("--output", type=Path, metavar="FILE", help="where to write html, xlsx, markdown or latex")
        add("--language", choices=dict(settings.LANGUAGES), default=settings.LANGUAGE_CODE)
        reading.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with translation.override(options["language"]):
            _check_output(options)
            super().handle(*args, **options)

        # Last, or a long report would scroll what was assumed about the file out of sight.
        self.stdout.flush()
        for notice in self.notices:
            self.stderr.write(printable(notice), style_func=str)

    def compute(self, options: dict[str, Any]) -> Json:
        path = options["codebook"]
        codebook = read_codebook(read_file(path), path.name, wording_required=False) if path else None
        path = options["labels"]
        file = read_labels(read_file(path), path.name, codebook, reading.from_arguments(options))
        self.notices = file.notices
        self.codebook = file.codebook
        raters = [reliability.Rater(name, kind) for name, kind in file.kinds.items()]
        plan = {name: options[name] for name in PLAN if options[name] is not None}
        try:
            return reliability.build_report(to_ratings(file.codebook, raters, file.labels), **plan).to_dict()
        except ValueError as error:
            raise BadInput(str(error)) from None

    def show(self, result: Json, printer: Printer, options: dict[str, Any]) -> None:
        if kind := FILE_FORMATS.get(options["format"]):
            write = options["output"].write_bytes if options["output"] else sys.stdout.buffer.write
            write(paper.render(result, self.codebook, kind))
            return
        printer.report(result, everything=options["all"])
        printer.say(
            _("A file cannot show how it was made: its people are taken to be blind and independent."), "dim"
        )


def _check_output(options: dict[str, Any]) -> None:
    output, inputs = options["output"], filter(None, (options["labels"], options["codebook"]))
    if output and options["format"] not in FILE_FORMATS:
        raise BadInput(_("With --output, choose a --format: html, xlsx, markdown or latex."))
    if not output and options["format"] == "xlsx":
        raise BadInput(_("A spreadsheet needs a file: add --output FILE."))
    if output and output.exists() and any(map(output.samefile, inputs)):
        raise BadInput(_("The output would overwrite an input file. Choose another name."))


def _share(text: str) -> float:
    value = parse_number(text.replace(",", "."))
    if value is None or not 0 <= value <= 1:
        raise ArgumentTypeError("give a number from 0 to 1")
    return value
