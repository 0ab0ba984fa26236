"""The connection to a Dask scheduler, and which of its workers are alive."""

import asyncio
import contextlib
import logging
import re
import ssl
import warnings
from dataclasses import dataclass
from typing import Any

import dask.config
import dask.utils
import distributed

from arena.errors import BadInput, Failure
from arena.text import one_line
from arena_sdk._wire.channels import is_loopback

_ADDRESS = re.compile(
    r"((tcp|tls)://)?(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})", re.ASCII
)
_CONNECT_SECONDS = 10
_GOODBYE_SECONDS = 0.5
_ANSWER_SECONDS = 60
# Dask itself waits five minutes. Counted in roll calls, so that a stall of ours loses nobody.
_SILENT_ROLL_CALLS = 60
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key in Dask's configuration"


def in_plain_text(address: str) -> bool:
    """Whether what is sent there would cross a network with no TLS."""
    scheme, _, place = address.rpartition("://")
    return scheme not in ("tls", "wss", "inproc") and not is_loopback(place.rpartition(":")[0])


@dataclass(frozen=True)
class ListedWorker:
    host: str
    threads: int


class Scheduler:
    """Use it on one event loop. `client` is Dask's, once connected."""

    def __init__(self, address: str) -> None:
        """Raises `BadInput` for an address that may not be used, and connects to nothing."""
        found = _ADDRESS.fullmatch(address)
        if not found or not 0 < int(found["port"]) < 2**16:
            raise BadInput(
                "--cluster takes a Dask scheduler's address, such as tls://HOST:8786 or "
                f"tcp://127.0.0.1:8786, not '{one_line(address, 100)}'."
            )
        if in_plain_text(address):
            raise BadInput(
                f"--cluster {address} would carry the bots and the secret seed over the network in "
                f"plain text. Use tls://{found['host']}:{found['port']}, and set {_TLS_SETTINGS}."
            )
        self.address = address
        self.client: Any = None
        self._heartbeats: dict[str, tuple[float, int]] = {}
        # We say what went wrong ourselves, once, and without a traceback.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")

    @property
    def connected(self) -> bool:
        return self.client is not None and self.client.status == "running"

    async def connect(self) -> None:
        configured = dask.utils.parse_timedelta(
            dask.config.get("distributed.comm.timeouts.connect")
        )
        seconds = min(configured, _CONNECT_SECONDS)
        client: Any = distributed.Client
        self.client = client(
            self.address,
            asynchronous=True,
            timeout=seconds,
            security=self._security(),
            set_as_default=False,
            direct_to_workers=False,
            name="arena",
        )
        try:
            # Dask's own limit does not cover a peer that accepts, and then says nothing.
            await asyncio.wait_for(self.client, 2 * seconds)
        except Exception as error:
            await self.close()
            raise Failure(
                f"Cannot reach a Dask scheduler at {self.address}: {self._why(error)}."
            ) from None

    async def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            with contextlib.suppress(Exception):
                await client.close(timeout=_GOODBYE_SECONDS)

    async def roll_call(self) -> dict[str, ListedWorker]:
        """The workers that can take work, by address. Raises `Failure` if the scheduler is lost."""
        try:
            answer = await asyncio.wait_for(self.client.scheduler.identity(), _ANSWER_SECONDS)
        except (OSError, RuntimeError, AttributeError):  # the last two, once Dask has given up
            raise Failure(f"Lost the Dask scheduler at {self.address}. Start it again.") from None
        before, self._heartbeats = self._heartbeats, {}
        alive = {}
        for address, worker in answer["workers"].items():
            last_seen, silent = before.get(address, (None, 0))
            silent = silent + 1 if worker["last_seen"] == last_seen else 0
            self._heartbeats[address] = (worker["last_seen"], silent)
            if worker["status"] == "running" and silent < _SILENT_ROLL_CALLS:
                alive[address] = ListedWorker(worker["host"], worker["nthreads"])
        return alive

    def _security(self) -> Any:
        make: Any = distributed.Security
        try:
            security = make()
            context = security.get_connection_args("client")["ssl_context"]
        except (OSError, ValueError) as error:
            raise BadInput(
                f"Cannot load the cluster's certificates ({error}). Check {_TLS_SETTINGS}."
            ) from None
        if self.address.startswith("tls://") and context is None:
            raise BadInput(f"{self.address} needs certificates. Set {_TLS_SETTINGS}.")
        return security

    def _why(self, error: BaseException) -> str:
        causes = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
            causes.append(cause)
        words = " ".join(map(repr, causes))
        if "ConnectionRefused" in words:
            return "the connection was refused. Start `dask scheduler` there"
        if "gaierror" in words:
            return "there is no such host. Check its name"
        if "encryption required" in words:
            return "Dask's configuration requires encryption. Use tls://"
        if tls := next((each for each in causes if isinstance(each, ssl.SSLError)), None):
            return f"TLS failed ({tls.reason}). Check {_TLS_SETTINGS}"
        if self.address.startswith("tls://"):
            return f"it hung up or did not answer. Check the address, and {_TLS_SETTINGS}"
        return "it hung up or did not answer. Check the address; if it uses TLS, write tls://"
