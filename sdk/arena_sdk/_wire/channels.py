"""Opens a channel to a referee. A token never leaves this machine in plain text."""

import ipaddress
import os
import re
import ssl
from pathlib import Path

import grpc

_ADDRESS = re.compile(r"(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})")
_PROXY_VARIABLES = ("grpc_proxy", "https_proxy", "http_proxy")
KEEPALIVE = (
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # gRPC waits for this one, by default a minute
    ("grpc.http2.max_pings_without_data", 0),
)
"""For both ends: only pings notice a peer that has frozen, or a network that has gone."""
LOCAL = (("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 4 << 20))
"""For both ends on one machine, where measuring the bandwidth would only add messages."""
_OPTIONS = (
    # Or a new channel would inherit the last one's failure, and its back-off.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 << 20),
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def unquoted(value: str) -> str:
    """The `set` of Windows keeps the quotes that were typed around a value."""
    return value.strip().strip("\"'")


def own_token() -> str:
    """The token in ARENA_TOKEN. Raises `ValueError` with advice."""
    token = unquoted(os.environ.get("ARENA_TOKEN", ""))
    if not token:
        raise ValueError("Set ARENA_TOKEN to the token that the organiser gave you.")
    if not re.fullmatch("[!-~]+", token):
        raise ValueError("ARENA_TOKEN holds more than a token. Copy it again, and nothing else.")
    return token


def local_channel(address: str) -> grpc.Channel:
    # Without the option, an http_proxy variable diverts even 127.0.0.1.
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0), *LOCAL])


def open_channel(server: str) -> grpc.Channel:
    """TLS, trusting the file in ARENA_CA if that is set. Raises `ValueError` with advice.

    With no ARENA_CA, a server on this machine is spoken to in plain text.
    """
    found = _ADDRESS.fullmatch(server := unquoted(server))
    if not found or not 0 < int(found["port"]) < 1 << 16:
        raise ValueError(
            f"'{server}' is not a server's address. Write HOST:PORT with its gRPC port, such as "
            "arena.example.org:50051."
        )
    local, trusted = is_loopback(found["host"]), _trusted()
    options = [*KEEPALIVE, *_OPTIONS, ("grpc.enable_http_proxy", int(not local))]
    if local and trusted is None:
        return grpc.insecure_channel(f"dns:///{server}", options)
    return grpc.secure_channel(f"dns:///{server}", grpc.ssl_channel_credentials(trusted), options)


def why_unreachable(server: str, details: str) -> str:
    """Advice, from gRPC's account of a connection that failed."""
    host = server.rpartition(":")[0].strip("[]")
    if (proxy := _proxy_for(host)) is None:
        return _advice(details)
    return (
        f"the connection goes through {proxy}, which may be the cause. To go round it, set "
        f"no_proxy={host}. Otherwise, {_advice(details)}"
    )


def _proxy_for(host: str) -> str | None:
    """By gRPC's rules, which it offers no way to ask about. A proxy's password is left out."""
    name = next((name for name in _PROXY_VARIABLES if name in os.environ), "")
    found = re.fullmatch("http://(?:.*@)?([^/]+)/?", os.environ.get(name, ""))
    spared = os.environ.get("no_grpc_proxy", os.environ.get("no_proxy", ""))  # noqa: SIM112
    if not found or is_loopback(host) or any(_covers(e.strip(), host) for e in spared.split(",")):
        return None
    return f"the proxy {found[1]} (from {name})"


def _covers(entry: str, host: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return bool(entry) and host.lower().endswith(entry.lower())


def _advice(details: str) -> str:
    for sign, advice in (
        ("CERTIFICATE_VERIFY", "its certificate is not trusted. Set ARENA_CA to the organiser's"),
        ("ostname", "its certificate is for another name. Use the name that the organiser gave"),
        ("Peer name", "its certificate is for another name. Use the name that the organiser gave"),
        ("WRONG_VERSION", "it does not speak TLS. Check the port, and if it is local, ARENA_CA"),
        ("refused", "nothing is listening there. Check the address, and that the server is up"),
        ("resolving", "there is no such host. Check the address"),
    ):
        if sign in details:
            return advice
    if "failed to connect" not in details:
        return f"the connection was lost ({details})"
    return (
        "the connection failed. Check that this is its gRPC port, and for TLS on this machine, "
        f"that ARENA_CA is set ({details})"
    )


def _trusted() -> bytes | None:
    file = unquoted(os.environ.get("ARENA_CA", ""))
    if not file:
        return None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
        return Path(file).read_bytes()
    except ssl.SSLError:
        raise ValueError(f"ARENA_CA names {file}, which holds no PEM certificate.") from None
    except OSError as error:
        raise ValueError(f"ARENA_CA names {file}: {error.strerror}.") from None
