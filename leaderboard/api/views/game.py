"""What a studio's build pipeline does with a manage key."""

from typing import Annotated

import msgspec
from django.utils import timezone
from msgspec import Meta

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.events.applying import apply_file
from leaderboard.events.attachments import sent_with_it
from leaderboard.events.outcome import Applied
from leaderboard.moderation.server_keys import title_of

EXAMPLE = '[events.sprint]\ntracks = ["random-dirt"]\nrepeat = "weekly"\n'


class GameToApply(msgspec.Struct):
    """`dry_run` is required, so that a request that misspells it changes nothing."""

    toml: Annotated[str, Meta(description="The text of the game file.", examples=[EXAMPLE])]
    dry_run: bool
    files: Annotated[
        dict[str, bytes], Meta(description="Each file that it names, by the path that it gives.")
    ] = {}


@Endpoint(
    "POST",
    "server/game",
    auth="manage key",
    rates=(limits.GAME_FILES,),
    refuses=("bad_game_file",),
    body_bytes=limits.GAME_BODY_BYTES,
    pool="game files",
)
def apply_game_file(context: RequestContext, body: GameToApply) -> Applied:
    """Apply a game file, as `rally apply` does.

    It checks the whole file, and then publishes what it describes, all or nothing.
    Sending it again changes nothing. A refusal lists each mistake with its line and key.
    """
    author = title_of(context.manage_key())
    return apply_file(
        body.toml, author, timezone.now, dry_run=body.dry_run, files=sent_with_it(body.files)
    )
