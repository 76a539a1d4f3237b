"""Modules and studios' track files, by their hashes."""

import re

from leaderboard import limits
from leaderboard.api.context import DjangoContext, RequestContext
from leaderboard.api.endpoints import PREFIX, Endpoint
from leaderboard.api.replies import Reply, cacheable
from leaderboard.infra.caches import Cache
from leaderboard.models import StoredFile
from leaderboard.refusals import Refusal
from leaderboard.rulesets.webassembly.bounds import MAGIC

BYTES = "application/octet-stream"
FOR_EVER = "public, max-age=31536000, immutable"

_contents: Cache[bytes] = Cache(16 * 2**20, weigh=lambda content: 1024 + len(content))


def files_url(context: RequestContext) -> str:
    """Followed by its hash, it is a file's URL."""
    assert isinstance(context, DjangoContext)
    return context.request.build_absolute_uri(f"{PREFIX}files/")


@Endpoint("GET", "files/{sha256}", (200, 304), content_type=BYTES)
def read_file(context: RequestContext, sha256: str) -> Reply:
    """Read a module or a track's file, by the hash that its track gives. It never changes."""
    sha256 = sha256.strip().lower()
    content = _contents.get(sha256)
    if content is None:
        is_hash = re.fullmatch("[0-9a-f]{64}", sha256)
        stored = StoredFile.objects.filter(pk=sha256).first() if is_hash else None
        if stored is None:
            raise Refusal("not_found", "No file has that hash.")
        content = _contents.put(sha256, bytes(stored.content))
    content_type = "application/wasm" if content.startswith(MAGIC) else BYTES
    reply = cacheable(context, content, FOR_EVER, content_type, digest=sha256)
    context.spend(limits.FILE_MEGABYTES, cost=1 + len(reply.body) // 2**20)
    return reply
