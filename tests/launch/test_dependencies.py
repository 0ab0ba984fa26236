import base64
import hashlib
import http.server
import io
import json
import os
import shutil
import sys
import tarfile
import threading

import pytest

from arena.errors import Failure
from arena.launch.build import downloads
from arena.launch.build.install import install
from arena.launch.build.python_packages import requirements
from arena.model import CannotStart, Limits, Snapshot
from tests.intake.parcels import BOT, write, zipped
from tests.support import need


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    """The only source of Python packages, and a cache of the test's own."""
    for name in [name for name in os.environ if name.upper().startswith(("PIP_", "NPM_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    return tmp_path / "wheels"


@pytest.fixture
def registry(monkeypatch, tmp_path):
    """The files of a registry on loopback. `None` is not found, and any other path is down."""
    files = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if files.get(self.path) else 404 if self.path in files else 503)
            self.end_headers()
            self.wfile.write(files.get(self.path) or b"")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        settings = {
            "no_proxy": "127.0.0.1",
            "PIP_INDEX_URL": address,
            "PIP_NO_INDEX": "0",
            "PIP_RETRIES": "0",
            "npm_config_registry": address,
            "npm_config_cache": str(tmp_path / "npm"),
            "npm_config_fetch_retries": "0",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield files
        server.shutdown()


@pytest.fixture
def url(registry):
    """An address for a bot to name. Should a guard let it through, only our own server is asked."""
    return os.environ["PIP_INDEX_URL"].replace("http", "https")


def wheel(name, files, needs=""):
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    files = files | {f"{name}-1.0.dist-info/{file}": text for file, text in info.items()}
    return {f"{name}-1.0-py3-none-any.whl": zipped(files)}


def tarball(folder, files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in files.items():
            info = tarfile.TarInfo(f"{folder}/{path}")
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))
    return data.getvalue()


def python_bot(wanted):
    return Snapshot("ada", {"bot.py": BOT, "requirements.txt": wanted.encode()})


def node_bot(entry, place="node_modules/odds", wanted="^1.0.0", **files):
    lock = {"packages": {"": {"dependencies": {"odds": wanted}}, place: entry}}
    files |= {"bot.toml": 'command = "node bot.js"', "package-lock.json": json.dumps(lock)}
    return Snapshot("ada", {path: text.encode() for path, text in files.items()})


def test_requirements_are_names_less_what_every_bot_has(url):
    text = f"""# from pip freeze
        NumPy == 2.1.0  # fast
        scikit_learn[extra]>=1
        pywin32; sys_platform == "win32"
        grpcio==1.0
        random
        protobuf<4
        loveletter-arena-sdk @ git+{url}arena
        -e git+{url}a#egg=loveletter_arena
        model.tar.gz
    """
    assert requirements(text) == ["model-tar-gz", "numpy==2.1.0", "scikit-learn[extra]>=1"]


@pytest.mark.parametrize(
    "line",
    [
        "-r other.txt",
        "--index-url {url}",
        "-e .",
        "./local",
        "odds @ {url}odds.whl",
        "git+{url}odds",
        "odds --no-binary :all:",
        "odds===../odds",
        "pip install odds",
    ],
)
def test_a_url_a_path_or_an_option_is_refused_with_its_line(line, url):
    with pytest.raises(CannotStart, match=r"requirements\.txt line 2, .* is not a package's name"):
        requirements(f"numpy\n{line.format(url=url)}\n")


def test_a_bot_plays_with_its_wheels_which_are_fetched_once(arena, wheels):
    write(
        wheels,
        wheel("odds", {"odds.py": "HALF = 0.5", "enum.py": "1 / 0"}, "Requires-Dist: grpcio\n"),
    )
    write(wheels, wheel("grpcio", {"grpc/__init__.py": "raise ImportError('too old')"}))
    bot = {"bot.py": b"from odds import HALF\n" + BOT, "requirements.txt": "odds".encode("utf-16")}
    write(arena.folder / "ada", bot)
    result = arena.json("tournament", "run", "ada", "random", "--games", 2, "--workers", 1)
    assert [row["games"] for row in result["standings"]] == [2, 2]
    shutil.rmtree(wheels)
    program = install(python_bot("Odds"), arena.folder / "again", Limits(sandbox=False))
    assert list(program.folder.glob("*/odds.py"))


def test_packages_past_the_limit_withdraw_the_bot_whether_or_not_they_are_cached(wheels, tmp_path):
    write(wheels, wheel("odds", {"odds.bin": bytes(3 << 19)}))
    small, refused = (
        Limits(max_packages=1 << 20, sandbox=False),
        r"packages take more than 1MB \(--max-packages",
    )
    with pytest.raises(CannotStart, match=refused):
        install(python_bot("odds"), tmp_path / "bots", small)
    assert not list(tmp_path.rglob("odds.bin"))
    install(python_bot("odds"), tmp_path / "bots", Limits(sandbox=False))
    with pytest.raises(CannotStart, match=refused):
        install(python_bot("odds"), tmp_path / "bots", small)


def test_a_download_is_stopped_once_it_is_past_the_limit(tmp_path):
    stalls = (
        "import os, tempfile, time; os.write(tempfile.mkstemp()[0], bytes(9999)); time.sleep(99)"
    )
    with pytest.raises(CannotStart, match="packages take more than"):
        downloads.run_fetcher([sys.executable, "-c", stalls], tmp_path, {}, 4096)


def test_a_package_with_no_wheel_is_never_built(wheels, tmp_path):
    setup = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(wheels, {"odds-1.0.tar.gz": tarball("odds-1.0", {"setup.py": setup})})
    with pytest.raises(CannotStart, match="needs odds, of which there is no wheel"):
        install(python_bot("odds"), tmp_path / "bots", Limits(sandbox=False))
    assert not (tmp_path / "ran").exists()


def test_a_missing_package_is_the_bots_fault_but_an_index_that_is_down_is_not(registry, tmp_path):
    with pytest.raises(Failure, match="This machine could not fetch"):
        install(python_bot("odds"), tmp_path / "bots", Limits(sandbox=False))
    registry["/odds/"] = None
    with pytest.raises(CannotStart, match="needs odds"):
        install(python_bot("odds"), tmp_path / "bots", Limits(sandbox=False))


def test_node_packages_come_from_our_registry_and_run_no_script(registry, tmp_path):
    need("npm", "install Node.js")
    scripts = {"scripts": {"preinstall": f"touch {tmp_path / 'ran'}"}}
    package = json.dumps({"name": "odds", "version": "1.0.0", **scripts})
    data = tarball("package", {"package.json": package, "index.js": ""})
    entry = {
        "version": "1.0.0",
        "resolved": os.environ["PIP_INDEX_URL"] + "theirs/odds/-/odds-1.0.0.tgz",
        "integrity": "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode(),
        "hasInstallScript": True,
    }
    bot = node_bot(entry, **{"package.json": json.dumps(scripts), ".npmrc": "ignore-scripts=false"})
    with pytest.raises(Failure, match="This machine could not fetch"):
        install(bot, tmp_path / "bots", Limits(sandbox=False))
    version = {
        "name": "odds",
        "version": "1.0.0",
        "dist": {"tarball": entry["resolved"].replace("theirs/", "")},
    }
    registry["/odds"] = json.dumps({"name": "odds", "versions": {"1.0.0": version}}).encode()
    registry["/odds/-/odds-1.0.0.tgz"] = data
    program = install(bot, tmp_path / "bots", Limits(sandbox=False))
    assert (program.folder / "node_modules/odds/index.js").exists()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "bot",
    [
        node_bot({"version": "file:../odds"}),
        node_bot({"link": True, "resolved": "../odds"}),
        node_bot({"version": "1.0.0"}, place="node_modules/../../odds"),
        node_bot({"version": "1.0.0"}, wanted="someone/odds"),
        node_bot({"version": "1.0.0", "dependencies": {"more": ".."}}),
    ],
)
def test_node_packages_from_anywhere_else_are_refused(bot, tmp_path):
    with pytest.raises(CannotStart, match="from a repository, a file or a URL"):
        install(bot, tmp_path / "bots", Limits(sandbox=False))


@pytest.mark.parametrize(("scheme", "file"), [("git+ssh", "odds.git"), ("https", "odds.tgz")])
def test_node_packages_from_a_repository_or_a_url_are_refused(scheme, file, url, tmp_path):
    bot = node_bot({"version": "1.0.0", "resolved": url.replace("https", scheme) + file})
    with pytest.raises(CannotStart, match="from a repository, a file or a URL"):
        install(bot, tmp_path / "bots", Limits(sandbox=False))
