"""Runs a program on a real pseudo-terminal, for the tests and the benchmark that need the whole process."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time


class Terminal:
    def __init__(self, command, *, cwd, env, size=(120, 40)):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env={**env, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def send(self, keys):
        os.write(self._master, keys.encode())

    def read(self, seconds):
        """Return what is written next; nothing after `seconds` of silence, or once the program has ended."""
        try:
            return os.read(self._master, 1 << 16) if select.select([self._master], [], [], seconds)[0] else b""
        except OSError:
            return b""

    def drain(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)

    def expect(self, text, seconds=30):
        seen, give_up = b"", time.monotonic() + seconds
        while text.encode() not in seen:
            assert time.monotonic() < give_up, f"waited for {text!r} after {seen[-2000:]!r}"
            seen += self.read(0.5)
        return seen.decode(errors="replace")

    def finish(self):
        while self.process.poll() is None:
            self.read(0.05)
        return self.process.returncode
