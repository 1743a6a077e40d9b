"""Fingerprints: short texts that change whenever the content that they stand for does."""

import contextlib
import hashlib
import json
from pathlib import Path

_LENGTH = 32


def fingerprint(content: object) -> str:
    """The fingerprint of bytes, of a file, or of JSON data.

    Stored results hold these, so the way in which they are computed must never change.
    """
    if isinstance(content, Path):
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
    if not isinstance(content, bytes):
        content = json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:_LENGTH]


def file_fingerprint(path: Path) -> str | None:
    """The fingerprint of a file, or None if there is no such file to read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            return fingerprint(path)
    return None
