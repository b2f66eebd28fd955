"""The REST API: parse, call an operation or the gate, present."""

import sys
from importlib import import_module

# DRF loads each of these that it finds, for features that this API lacks, which takes a fifth of a start.
_UNUSED = {"django.contrib.postgres", "pygments", "requests"} - sys.modules.keys()

sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
try:
    import_module("rest_framework.compat")
finally:
    for _name in _UNUSED:
        del sys.modules[_name]
