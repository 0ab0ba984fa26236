"""nginx on a loopback port, with the configuration that the manual gives."""

import contextlib
import re
import socket
import subprocess
from urllib.parse import urlsplit

from tests.postgres import reserved_port
from tests.server.support import ending, until
from tests.support import ROOT, need

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def in_front_of(server, tls, folder):
    """The one address at which it offers both the site and the services, over TLS."""
    need("nginx", "apt-get install nginx")
    manual = (ROOT / "docs/organisers/hosting.md").read_text()
    block = re.search("```nginx\n(.*?)```", manual, re.DOTALL)[1]
    with reserved_port() as port:
        ours = {
            "listen 443": f"listen 127.0.0.1:{port}",
            r"\S+/fullchain.pem": str(tls.certificate),
            r"\S+/privkey.pem": str(tls.key),
            "127.0.0.1:(50051|8000)": lambda found: (
                server.address if found[1] == "50051" else urlsplit(server.site).netloc
            ),
        }
    for theirs, instead in reversed(ours.items()):
        block, count = re.subn(theirs, instead, block)
        assert count, f"the manual no longer has {theirs}"
    paths = "".join(f"{name}_temp_path {folder / name};" for name in _BUFFERS)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'nginx.pid'}; events {{}}\n"
        f"http {{ access_log off; {paths}\n{block} }}"
    )
    command = ["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]
    with ending(subprocess.Popen(command)) as process:

        def listens():
            assert process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        until(listens, "nginx")
        yield f"127.0.0.1:{port}"
