"""Builds and installs Hardwon as a user would, and runs its main job away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.docs.shell import INSTALL
from tests.real.installers import TOOLS, run_installer
from tests.support.isolation import ROOT, isolated_environment
from tests.support.recorded import payload
from tests.support.repos import Repo
from tests.support.warm import Server

SOURCE_FOLDERS = ("console", "engine", "hooks", "themes")
PAYLOADS = ROOT / "tests" / "recorded" / "claude-payloads"
UV = TOOLS / "uv" / "bin" / "uv"

pytestmark = pytest.mark.skipif(
    not (UV.exists() and (ROOT / ".git").exists()), reason="needs a git checkout, and the uv of `make test`"
)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a commit, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("checkout")
    environment = isolated_environment(tmp_path_factory.mktemp("home"))

    def git(*arguments, cwd=folder):
        command = ["git", "-c", f"safe.directory={ROOT}", *arguments]
        return subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE).stdout

    listing = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in os.fsdecode(listing).split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git("init", "-q")
    git("add", "-A")
    git("commit", "-q", "-m", "The working tree")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # With no flag, uv builds the wheel from the sdist.
    run_installer(UV, "build", "--python", sys.executable, "--out-dir", folder, checkout)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_source_file_and_nothing_else(checkout, wheel):
    files = (path for name in SOURCE_FOLDERS for path in (checkout / name).rglob("*") if path.is_file())
    expected = {f"hardwon/{path.relative_to(checkout).as_posix()}" for path in files}
    assert {"hardwon/themes/dark.toml", "hardwon/console/views/views.tcss"} <= expected
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if not name.startswith("hardwon-")}
    assert held == expected | {"hardwon/__init__.py", "hardwon/__main__.py", "hardwon/py.typed"}


def test_a_wheel_that_pip_put_in_a_path_with_spaces_does_the_main_job(wheel, tmp_path, monkeypatch):
    venv = tmp_path / "my tools"
    python = venv / "bin" / "python"
    run_installer(UV, "venv", "--python", sys.executable, venv)
    # uv is quicker with the dependencies, but pip writes the scripts in its own way.
    pip = [UV.with_name("python"), "-m", "pip", "--python", python]
    run_installer(UV, "pip", "install", "--python", python, wheel)
    run_installer(*pip, "install", "--force-reinstall", "--no-deps", "--no-index", wheel)
    do_the_main_job(venv, tmp_path, monkeypatch)


def test_the_manuals_install_command_does_the_main_job(checkout, tmp_path, monkeypatch):
    places = (f"UV_TOOL_DIR={tmp_path}", f"UV_TOOL_BIN_DIR={tmp_path / 'links'}", f"UV_PYTHON={sys.executable}")
    run_installer("env", *places, *INSTALL.split(), cwd=checkout, first_on_path=UV.parent)
    assert sorted(link.name for link in (tmp_path / "links").iterdir()) == ["hardwon", "hardwon-hook"]
    do_the_main_job(tmp_path / "hardwon", tmp_path, monkeypatch)


def test_an_install_from_git_does_the_main_job(checkout, tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    run_installer(UV, "venv", "--python", sys.executable, venv)
    run_installer(UV, "pip", "install", "--python", venv / "bin" / "python", f"git+{checkout.as_uri()}")
    do_the_main_job(venv, tmp_path, monkeypatch)


def test_hooks_outlive_an_upgrade_in_a_versioned_path_with_a_space(wheel, tmp_path, repo, monkeypatch):
    def install(version):
        venv = tmp_path / "Application Support" / version
        run_installer(UV, "venv", "--python", sys.executable, venv)
        run_installer(UV, "pip", "install", "--python", venv / "bin" / "python", wheel)
        pip = [UV.with_name("python"), "-m", "pip", "--python", venv / "bin" / "python"]
        run_installer(*pip, "install", "--force-reinstall", "--no-deps", "--no-index", wheel)
        for name in ("hardwon", "hardwon-hook"):
            (links / name).unlink(missing_ok=True)
            (links / name).symlink_to(venv / "bin" / name)
        return venv

    links = Path.home() / ".local" / "bin"
    links.mkdir(parents=True)
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath]))
    old = install("1.0")
    subprocess.run([links / "hardwon", "setup", "claude", "--apply", "--yes"], check=True, capture_output=True)
    install("1.1")
    shutil.rmtree(old)

    entry = json.loads((Path.home() / ".claude.json").read_text())["mcpServers"]["hardwon"]
    with Server(repo.path, [entry["command"], *entry["args"]]) as server:
        server.hook(payload(4, repo.path))
    [group] = json.loads((Path.home() / ".claude" / "settings.json").read_text())["hooks"]["SessionStart"]
    start = json.dumps(payload(1, repo.path) | {"session_id": "next"})
    assert "KeyError" in subprocess.check_output(["sh", "-c", group["hooks"][0]["command"]], input=start, text=True)


def test_without_the_packages_that_some_platforms_lack_it_searches_by_words(wheel, tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    run_installer(UV, "venv", "--python", sys.executable, venv)
    run_installer(UV, "pip", "install", "--python", venv / "bin" / "python", wheel)
    run_installer(
        UV, "pip", "uninstall", "--python", venv / "bin" / "python", "onnxruntime", "sqlite-vec", "tokenizers"
    )
    do_the_main_job(venv, tmp_path, monkeypatch)

    def run(*words):
        return subprocess.run([venv / "bin" / "hardwon", *words], cwd=tmp_path / "shop", capture_output=True, text=True)

    synced, found = run("sync", "--yes"), run("search", "KeyError cost")
    assert (synced.returncode, found.returncode) == (0, 0) and "KeyError" in found.stdout
    assert "fetch" not in (synced.stderr + found.stderr).lower() and "by words here" in run("doctor").stdout


def do_the_main_job(venv, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath]))
    repo = Repo.create(tmp_path / "shop")

    def run(*command, stdin=""):
        done = subprocess.run(command, cwd=repo.path, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def hook(name, session):
        text = (PAYLOADS / name).read_text().replace("/home/dev/shop", str(repo.path))
        payload = {**json.loads(text), "session_id": session, "tool_use_id": f"{session}-{name}"}
        (group,) = registered[payload["hook_event_name"]]
        assert group["hooks"][0]["type"] == "mcp_tool"
        with Server(repo.path, [entry["command"], *entry["args"]]) as server:
            return server.hook(payload) or ""

    hardwon = venv / "bin" / "hardwon"
    assert str(venv) in run(venv / "bin" / "python", "-c", "import hardwon; print(hardwon.__file__)")
    assert str(venv / "bin" / "hardwon-hook") in run(hardwon, "setup", "claude", "--apply", "--yes")
    registered = json.loads((Path.home() / ".claude" / "settings.json").read_text())["hooks"]
    entry = json.loads((Path.home() / ".claude.json").read_text())["mcpServers"]["hardwon"]

    assert hook("04-shell-fail.json", "first") == ""
    repo.write("cart.py", repo.read("cart.py").replace("cost", "price"))
    assert hook("07-edit.json", "first") == ""
    assert hook("08-shell-pass.json", "first") == ""
    (chain,) = json.loads(run(hardwon, "chains", "--json"))["chains"]
    assert (chain["status"], chain["fix"]["files"]) == ("resolved", ["cart.py"])

    repo.git("restore", "cart.py")
    assert 'sum(i["price"] for i in items)' in hook("04-shell-fail.json", "second")
    start = {"hook_event_name": "SessionStart", "session_id": "third", "cwd": str(repo.path)}
    assert "Last session" in run(
        "sh", "-c", registered["SessionStart"][0]["hooks"][0]["command"], stdin=json.dumps(start)
    )
