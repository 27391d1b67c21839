"""Who may ask. With no key, that is programs on this machine and the service's own page."""

import hashlib
import hmac
import ipaddress
import os
from collections.abc import Mapping
from functools import lru_cache

from starlette.exceptions import HTTPException

from palate.errors import InputError

WRITE_KEY, READ_KEY = "PALATE_API_KEY", "PALATE_READ_KEY"

Headers = Mapping[bytes, bytes]


class Guard:
    def __init__(self, host: str) -> None:
        """Take the keys from the environment, for a server that will listen on `host`."""
        self._write, self._read = (
            _digest(os.fsencode(key)) if (key := os.environ.get(name, "").strip()) else None
            for name in (WRITE_KEY, READ_KEY)
        )
        if not self._write and not is_loopback(host):
            raise InputError(
                f"Other machines can reach {host or 'that address'}, so it needs a key. Set "
                f"{WRITE_KEY} to a long random text, or leave out --host."
            )
        if self._read and self._write in (None, self._read):
            raise InputError(f"{READ_KEY} needs another key for writing. Set {WRITE_KEY} to one.")

    def check(self, headers: Headers, access: str) -> None:
        """Refuse a request that may not have this access."""
        if access == "open":
            return
        if not _is_same_origin(headers):
            raise HTTPException(403, "A web page on another origin may not use this service.")
        if self._write:
            self._check_key(self._write, headers, access)
        elif not _names_loopback(headers.get(b"host", b"localhost")):
            # Any site can point a name of its own at 127.0.0.1, and so be the same origin.
            raise HTTPException(403, f"Call it as localhost, or start it with {WRITE_KEY} set.")

    def _check_key(self, write: bytes, headers: Headers, access: str) -> None:
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        key = token if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
        given = _digest(key.strip())
        if hmac.compare_digest(given, write):
            return
        if not (self._read and hmac.compare_digest(given, self._read)):
            advice = "Send the API key in the header Authorization: Bearer KEY."
            raise HTTPException(401, advice, {"www-authenticate": "Bearer"})
        if access == "write":
            raise HTTPException(403, "This key can only read.")


def is_loopback(host: str) -> bool:
    """
    >>> is_loopback("::1"), is_loopback("localhost"), is_loopback("localhost.example")
    (True, True, False)
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@lru_cache(maxsize=16)
def _names_loopback(header: bytes) -> bool:
    name, _, port = header.decode("latin-1").rpartition(":")
    return is_loopback((name if port.isdigit() else header.decode("latin-1")).strip("[]"))


def _is_same_origin(headers: Headers) -> bool:
    """Browsers say where a request comes from, and other clients say nothing."""
    site, origin = headers.get(b"sec-fetch-site"), headers.get(b"origin")
    if site is not None:
        return site in (b"same-origin", b"none")
    return origin is None or origin.partition(b"://")[2] == headers.get(b"host")


def _digest(key: bytes) -> bytes:
    """Keys are compared as digests, so that not even their length shows in the time taken."""
    return hashlib.sha256(key).digest()
