"""Which daemon to call, and as whom. It is found as the command line finds it."""

import fcntl
import os
import re
from collections.abc import Sequence
from pathlib import Path

from rota import v1
from rota._error import Error

_ADDRESS = re.compile(r"(https?://)?[^\s/]+:\d{1,5}")
_AS_WRITTEN = re.compile(r"https?://|(localhost|127(\.\d+){3}|\[::1\]):")
_TOKEN = re.compile(r"[!-~]+")


class Target:
    def __init__(
        self, address: str | Sequence[str] | None, token: str | None, data: str | os.PathLike[str] | None
    ) -> None:
        self._token = token or os.environ.get("ROTA_TOKEN")
        self._data = data or os.environ.get("ROTA_DATA")
        self._named = _parse(address or os.environ.get("ROTA_ADDR", ""))
        if not (self._named and self._token):
            self._data = Path(self._data or _default_data()).absolute()
        if self._token:
            return
        if os.environ.get("ROTA_TURN"):
            why = "inside a turn (ROTA_TURN is set) the owner's token is never used"
            raise Error(v1.REASON_UNAUTHENTICATED, f"set ROTA_TOKEN; {why}")
        for named in self._named:
            if not self._is_own(named):
                why = f"{named} is not the daemon of {self._data}, so its owner token stays here"
                raise Error(v1.REASON_UNAUTHENTICATED, f"set ROTA_TOKEN; {why}")
        # The owner's token follows the directory's daemon, since another program may get the port that it leaves.
        self._named = []

    def addresses(self) -> list[str]:
        """Where the daemons listen now."""
        return self._named or _parse(self._read("address"))

    def token(self) -> str:
        token = (self._token or self._read("owner.token")).strip()
        if not _TOKEN.fullmatch(token):
            raise Error(v1.REASON_UNAUTHENTICATED, "the token has characters that no token has")
        return token

    def _is_own(self, address: str) -> bool:
        try:
            return _parse(self._read("address")) == [address]
        except Error:
            return False

    def _read(self, name: str) -> str:
        try:
            with Path(self._data or "", name).open(encoding="utf-8") as file:
                if name == "address" and not _is_held(file.fileno()):
                    raise FileNotFoundError(name)
                return file.read()
        except FileNotFoundError:
            message = f"no daemon is running on {self._data}; start one with `rota serve`"
            raise Error(v1.REASON_UNAVAILABLE, message) from None
        except (OSError, UnicodeError) as error:
            message = f"cannot read the daemon's address and token in {self._data}: {error}"
            raise Error(v1.REASON_UNAUTHENTICATED, message) from None


def _is_held(descriptor: int) -> bool:
    """A running daemon locks its address. The port of one that was killed may be another program's by now."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _default_data() -> Path:
    data_home = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data_home if data_home.is_absolute() else Path.home() / ".local/share") / "rota"


def _parse(given: str | Sequence[str]) -> list[str]:
    addresses = [each.strip() for each in (given.split(",") if isinstance(given, str) else given) if each.strip()]
    for address in addresses:
        if not _ADDRESS.fullmatch(address):
            raise Error(v1.REASON_INVALID, f"the address {address!r} is not HOST:PORT")
    # A token crosses a network in the clear only if the address says so outright.
    return [each.removeprefix("http://") if _AS_WRITTEN.match(each) else f"https://{each}" for each in addresses]
