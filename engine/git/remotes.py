"""Runs git against a remote: it never prompts, runs no hook, and takes a URL as data.

A remote that is a folder still runs its own receive hooks, as it does for any push.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.git.runner import Profile, start_git

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "credential.interactive=false",
    "gc.auto=0",
    "init.defaultBranch=main",
    "maintenance.auto=false",
    "push.followTags=false",
    "push.gpgSign=false",
    "submodule.recurse=false",
)
_ENVIRONMENT = {
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_ASKPASS": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}
# How the person reaches their hosts.
_KEPT = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH")
_REMOTE = Profile((), _SETTINGS, _ENVIRONMENT, _KEPT)
_URL = re.compile(r"(?i)\b([a-z]++://)([^\s'\"]*+)")
_SCHEMES = ("file", "git", "http", "https", "ssh")
# By fault, in the order that they are looked for: git's words for it, and the remedy.
_FAULTS = {
    "busy": (
        r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|reference already",
        "Others kept pushing first. Try again",
    ),
    "no access": (
        r"authentication failed|could not read (?:username|password)|permission.*denied|error: 40[13]|access denied"
        r"|host key verification|remote rejected|insufficient permission|not allowed|dubious ownership|certificate",
        "Check that git itself can pull from it and push to it without asking anything",
    ),
    "no network": (
        r"could not resolve|failed to connect|couldn't connect|unable to (?:connect|look up)|connection (?:refused"
        r"|reset|closed|timed out)|unreachable|no route|error: 5\d\d|empty reply|early eof",
        "Check the host's name and your connection",
    ),
    "no repository": (
        r"not found|does not (?:exist|appear)|not a git repository|not valid: is this|error: 404|bad/illegal",
        "Check the URL, and that you may read it",
    ),
}
TIMEOUT_SECONDS = 120
# Asked first, git removes its lock files. Left in a remote that is a folder, they would refuse every later push.
_WATCH = 'read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }'
_GRACE_SECONDS = 1


class RemoteError(HardwonError):
    """`fault` is a few words that can be stored, since they quote nothing."""

    def __init__(self, fault: str, detail: str, remedy: str) -> None:
        super().__init__(f"{fault}{f' ({detail})' if detail else ''}. {remedy}.")
        self.fault = fault


def without_credentials(text: str) -> str:
    """Over SSH the user's name is needed, and no secret. Over HTTP it may be a token."""
    return _URL.sub(lambda found: found[1] + _without_login(found[1].lower(), found[2]), text)


def _without_login(scheme: str, rest: str) -> str:
    login, _, place = rest.rpartition("@")
    if scheme == "ssh://":
        return _without_password(rest, login)
    return place.partition("?")[0].partition("#")[0] if scheme in ("http://", "https://") else place


def _without_password(address: str, login: str) -> str:
    user, has_password, _ = login.partition(":")
    return user + address[len(login) :] if has_password and set(user).isdisjoint("/@") else address


def usable_url(url: str, directory: str) -> str:
    """Return what may be stored and given to git. A relative path starts from `directory`."""
    url = url.strip()
    scheme, has_scheme, rest = url.partition("://")
    is_remote = bool(has_scheme or re.match(r"[^/]{2,}:", url))
    is_odd = not url or not url.isprintable() or len(url) > 1000 or re.match(r"-|[^/]*::|(?:\w+://)?(?:[^/]*@)?-", url)
    if is_odd or (has_scheme and (scheme not in _SCHEMES or not rest or (scheme != "file" and " " in url))):
        raise HardwonError("That is not a git URL that Hardwon can use. Give an https or ssh URL, or a folder.")
    if is_remote and not has_scheme:
        return _without_password(url, url.partition("/")[0].rpartition(":")[0].rpartition("@")[0])
    return without_credentials(url) if is_remote else os.path.abspath(os.path.join(directory, os.path.expanduser(url)))


def run(*arguments: str, deadline: float, given: bytes = b"") -> bytes:
    """Return git's output. The deadline is on the clock of `time.monotonic`. Raises `RemoteError`."""
    try:
        # In a session of its own, ssh has no terminal to ask on.
        process = start_git(
            _REMOTE,
            arguments,
            cwd=os.path.abspath(os.sep),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            umask=0o077 if "push" not in arguments else -1,
        )
    except OSError as error:
        raise RemoteError("no git", error.strerror or "", "Install git, or put it on PATH") from error
    with process, killed_on_exit(process):
        try:
            output, stderr = process.communicate(given, timeout=max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise RemoteError("no answer in time", "", "Check your connection, or raise --timeout") from None
    if process.returncode:
        raise _remote_error(plain(stderr.decode("utf-8", "replace")))
    return output


def _remote_error(stderr: str) -> RemoteError:
    lines = [re.sub(r"^(?:fatal|error|remote|!):? *", "", line.strip()) for line in stderr.strip().split("\n")]
    lines = [one_line(without_credentials(line), 200).rstrip(".") for line in lines]
    for fault, (words, remedy) in _FAULTS.items():
        if found := next((line for line in lines if re.search(words, line, re.IGNORECASE)), None):
            return RemoteError(fault, found, remedy)
    return RemoteError("git failed", lines[0], "Check that git itself can clone it")


@contextlib.contextmanager
def killed_on_exit(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """`process` leads a session of its own. A shell watches a pipe, which the system closes if we are killed."""
    watcher = None
    try:
        if sys.platform != "win32":
            command, quiet = ["/bin/sh", "-c", _WATCH, "sh", str(process.pid)], subprocess.DEVNULL
            with contextlib.suppress(OSError):
                watcher = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
                )
        yield
    finally:
        if process.returncode is None:
            _stop(process)
        if watcher:
            watcher.communicate(b"\n")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            # Its pipes close when the last of its children has gone.
            process.communicate(timeout=_GRACE_SECONDS)
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
