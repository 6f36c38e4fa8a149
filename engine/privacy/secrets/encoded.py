"""Base64 that holds a private key, or text with a secret in it."""

from binascii import a2b_base64
from collections.abc import Iterator

from hardwon.engine.privacy.secrets.passage import Finder, Passage, Span

_BASE64_BYTES = bytes(byte if bytes([byte]).isalnum() or byte in b"+/" else 32 for byte in range(256))
_MIN_RUN = 40
_MAX_DECODED = 8_000
# After its length, a private key in DER gives its version and opens its first field: PKCS #8, PKCS #1, EC, PKCS #12.
_DER_OPENINGS = (b"\x02\x01\x00\x30", b"\x02\x01\x00\x02", b"\x02\x01\x01\x04", b"\x02\x01\x03\x30")


def find_encoded(passage: Passage, find_secrets: Finder) -> Iterator[Span]:
    view, end, done = passage.ascii.translate(_BASE64_BYTES), 0, 0
    for run in [run for run in view.split() if len(run) >= _MIN_RUN]:
        start = view.find(run, end)
        end = start + len(run)
        if start >= done and _holds_secret(a2b_base64(run[: min(len(run) // 4 * 4, _MAX_DECODED)]), find_secrets):
            done = _end_of_block(passage, start, end)
            yield start, done


def _holds_secret(data: bytes, find_secrets: Finder) -> bool:
    if b"PRIVATE KEY" in data or data.startswith(b"openssh-key-v1"):
        return True
    if data[0] == 0x30:
        length_bytes = data[1] - 0x80 if data[1] > 0x80 else 0
        if data[2 + length_bytes :].startswith(_DER_OPENINGS):
            return True
    return data.isascii() and any(find_secrets(Passage(data.decode())))


def _end_of_block(passage: Passage, start: int, end: int) -> int:
    """`base64` wraps its output at one width, and only the last line is shorter."""
    width = end - start
    if width in (64, 76) and passage.text.startswith("\n", end):
        for at, line in passage.lines_below(end):
            run = line.strip().rstrip("=")
            if not run.replace("+", "").replace("/", "").isalnum() or len(run) > width or len(line.strip()) % 4:
                break
            end = at + line.index(run) + len(run)
            if len(run) < width:
                break
    return end + passage.text.startswith("=", end) + passage.text.startswith("==", end)
