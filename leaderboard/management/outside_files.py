"""Finds the module and the file of a track that came from outside, and checks their hashes."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import httpx
from django.core.management import CommandError

from leaderboard.infra.web_urls import parse_web_url
from leaderboard.rulesets.interface import ReadFile
from trackgen.rulesets import File


class FileMissing(CommandError):
    pass


def file_finder(folder: Path, url_of: Callable[[File], str] = lambda file: file.url) -> ReadFile:
    """Looks for a file of any name in `folder`, and then downloads it."""

    @lru_cache(maxsize=32)
    def read_file(file: File) -> bytes:
        content = _in_folder(file, folder)
        if content is not None:
            return content
        try:
            return _download(file, url_of(file))
        except (httpx.HTTPError, ValueError) as error:
            raise FileMissing(
                f"Cannot get the file {file.sha256}: {str(error).splitlines()[0].rstrip('.')}. "
                f"Save it from the server's /api/v1/files/HASH into {folder.absolute()}."
            ) from None

    return read_file


def _in_folder(file: File, folder: Path) -> bytes | None:
    for path in folder.glob("*"):
        try:
            is_candidate = path.is_file() and path.stat().st_size == file.size
            if is_candidate and File.of(content := path.read_bytes()).sha256 == file.sha256:
                return content
        except OSError:
            continue
    return None


def _download(file: File, url: str) -> bytes:
    if not (parsed := parse_web_url(url)):
        raise ValueError("it is not here, and has no URL")
    content = bytearray()
    with httpx.stream("GET", parsed, follow_redirects=True, timeout=60) as response:
        for chunk in response.raise_for_status().iter_bytes():
            content += chunk
            if len(content) > file.size:
                break
    if File.of(bytes(content)).sha256 != file.sha256:
        raise ValueError("what its URL gave has another hash")
    return bytes(content)
