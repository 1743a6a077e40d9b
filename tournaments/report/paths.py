"""Keeping the organiser's folders out of a page. Only the last part of each path is shown."""

import re

_ROOT = r"(?:[A-Za-z]:[/\\]+|\\\\+|(?:~|\.\.)?/)"
_IN_A_TRACEBACK = re.compile(r'(?<=File ")[^"\n]*[/\\]')
_QUOTED = re.compile(rf"""(?<=["']){_ROOT}\.*\w[^"'\n]*[/\\](?=[^"'\n]+["'])""")
# A folder's name may have spaces, as in "/home/jo/My Class/", but a file's ends at the first.
_BARE = re.compile(rf"(?<![\w.:/\\<)\]]){_ROOT}(?:\.?\w[\w.@+~-]*(?: [\w.@+~-]+){{0,3}}[/\\]+)+")


def without_folders(text: str) -> str:
    """A traceback, message or output, in which each absolute path is cut down to its last part."""
    for pattern in (_IN_A_TRACEBACK, _QUOTED, _BARE):
        text = pattern.sub("", text)
    return text


def last_parts(path: str, count: int = 1) -> str:
    """The end of a path, whichever system it was written on."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
    return "/".join(parts[-count:])
