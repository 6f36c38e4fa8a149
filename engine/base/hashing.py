"""Short hashes, for ids and for recognising what is not kept."""

from hashlib import blake2b


def digest(*parts: str, key: bytes = b"") -> str:
    """Return 16 hex digits that stand for `parts`."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=8, key=key).hexdigest()


def keyed_bytes(data: bytes, key: bytes, size: int) -> bytes:
    """Return `size` bytes that only the holder of `key` can derive from `data`."""
    blocks = (blake2b(data, key=key, salt=block.to_bytes(8)).digest() for block in range(size // 64 + 1))
    return b"".join(blocks)[:size]
