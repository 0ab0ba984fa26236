"""Where the server listens, with what TLS, and how much it puts up with."""

import os
import re
import socket
import ssl
from pathlib import Path
from typing import Annotated

import grpc
from pydantic import AfterValidator, Field

from arena.errors import BadInput, Failure
from arena.model.settings import WHOLE, Group
from arena.referee.grpc_transport import MAX_MESSAGE_BYTES
from arena_sdk._wire.channels import KEEPALIVE, is_loopback

# Each holds for both ports.
MOST_CONNECTIONS = 1000
HANDSHAKE_SECONDS = 10.0
Port = Annotated[int, WHOLE, Field(title="N", ge=0, le=65535)]


def _url(text: str) -> str:
    if not re.fullmatch(r"https?://(?:\[[\da-fA-F:.]+\]|[\w.-]+)(?::\d{1,5})?(?:/[^\s?#]*)?", text):
        raise ValueError(f"must be like https://arena.example.org, not {text!r:.60}")
    return text


class Listening(Group, frozen=True):
    host: str = Field(default="127.0.0.1", title="ADDRESS", description="Where to listen.")
    port: Port = Field(default=8000, description="The site's port; 0 is any.")
    grpc_port: Port = Field(default=50051, description="The port for entrants; 0 is any.")
    tls_cert: Path | None = Field(
        default=None, title="FILE", description="A PEM certificate chain, for both ports."
    )
    tls_key: Path | None = Field(default=None, title="FILE", description="Its PEM key.")
    behind_proxy: bool = Field(
        default=False, description="Allow plain text off loopback: a proxy does TLS."
    )
    site_url: Annotated[str, AfterValidator(_url)] | None = Field(
        default=None,
        title="URL",
        description="The site as entrants reach it, for links.  [default: its own address]",
    )

    def check(self) -> None:
        """Raises `BadInput`, before anything is opened, if tokens could cross a network bare."""
        if self.tls_cert and self.tls_key:
            _check_pair(self.tls_cert, self.tls_key)
        elif self.tls_cert or self.tls_key:
            raise BadInput("TLS needs both --tls-cert and --tls-key.")
        elif not self.behind_proxy and not is_loopback(self.host):
            raise BadInput(
                f"--host {self.host} would carry tokens over the network in plain text. Give "
                "--tls-cert and --tls-key, or --behind-proxy if a proxy in front does TLS."
            )

    @property
    def proxied(self) -> bool:
        """Whether entrants reach both the site and the services at a proxy's one address."""
        tls_outside = self.behind_proxy or (self.site_url or "").startswith("https:")
        return tls_outside and not self.tls_cert

    def address(self, port: int) -> str:
        host = self.host.strip("[]")
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    def grpc_options(self) -> list[tuple[str, int]]:
        return [
            ("grpc.max_allowed_incoming_connections", MOST_CONNECTIONS),
            ("grpc.max_concurrent_streams", 16),
            ("grpc.server_handshake_timeout_ms", round(1000 * HANDSHAKE_SECONDS)),
            ("grpc.max_connection_idle_ms", 60_000),
            ("grpc.max_receive_message_length", 2 * MAX_MESSAGE_BYTES),
            *KEEPALIVE,
            ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
        ]

    def open_site(self) -> socket.socket:
        return self._bind("--port", self.port)

    def open_grpc(self, server: grpc.aio.Server) -> int:
        """Returns the port."""
        # gRPC gives no reason when it cannot bind, and is content with one of a name's addresses.
        with self._bind("--grpc-port", self.grpc_port) as probe:
            host = probe.getsockname()[0]
        address = f"[{host}]:{self.grpc_port}" if ":" in host else f"{host}:{self.grpc_port}"
        try:
            if not (self.tls_cert and self.tls_key):
                return server.add_insecure_port(address)
            pair = (self.tls_key.read_bytes(), self.tls_cert.read_bytes())
            return server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        except RuntimeError:
            raise Failure(
                f"gRPC cannot listen on {address}. Choose another --grpc-port; with TLS, use an "
                "RSA or a P-256 key."
            ) from None

    def _bind(self, flag: str, port: int) -> socket.socket:
        try:
            found = socket.getaddrinfo(self.host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise BadInput(f"--host: there is no host '{self.host}'.") from None
        family, *_, address = min(found, key=lambda each: each[0])
        try:
            return socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
            raise Failure(
                f"Cannot listen on {self.address(port)}: {reason}. Stop whatever has that port, "
                f"or choose another with {flag}."
            ) from None


def _check_pair(certificate: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise BadInput(
            f"{certificate} and {key} are not a certificate and its key. Both must be PEM, and the "
            "key must have no passphrase."
        ) from None
    except OSError as error:
        raise BadInput(f"TLS cannot read {certificate} or {key}: {error.strerror}.") from None
