"""Visitors who have not signed in: their address, and their share of the server's time."""

import ipaddress
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _

from annotation.errors import TooOften

SECONDS_A_MINUTE = 30


def client_address(request: HttpRequest) -> str | None:
    """Only what our own proxies appended is believed: the client writes the rest of the header."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    try:
        address = ipaddress.ip_address(hops[-1 - settings.TRUSTED_PROXIES].strip())
    except (IndexError, ValueError):
        return request.META.get("REMOTE_ADDR")
    if isinstance(address, ipaddress.IPv6Address):  # One subscriber holds a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address)


@contextmanager
def rationed(request: HttpRequest) -> Iterator[None]:
    """For computing that is open to anyone, which would otherwise let a stranger slow every annotator."""
    if request.user.is_authenticated:
        yield
        return
    spent = f"milliseconds-{client_address(request)}"
    cache.add(spent, 0, timeout=60)
    if cache.get(spent, 0) >= 1000 * SECONDS_A_MINUTE:
        raise TooOften(_("Too much has been computed for this address. Sign in, or try again in a minute."))
    began = time.thread_time()
    try:
        yield
    finally:
        with suppress(ValueError):  # The minute has ended meanwhile.
            cache.incr(spent, round(1000 * (time.thread_time() - began)))
