"""Checks that the tracks in a round's file are those that their seeds or their content name."""

from msgspec.structs import replace

from leaderboard.archive.reading import Differs, Unreadable
from leaderboard.archive.round_file import FORMAT, Head, Listed, RoundHead
from leaderboard.boards import seals
from leaderboard.boards.catalogue import random_spec
from leaderboard.boards.ids import NAME
from leaderboard.boards.rounds import DAILY_RACES
from leaderboard.models import Round
from leaderboard.models.events import DAILY
from trackgen import outside
from trackgen import spec as specs
from trackgen.generate import track_of
from trackgen.rulesets import Trusted
from trackgen.spec import CIRCUIT_SEEDS, KNOWN_RULES, MASK_SET, Spec


def checked_specs(head: Head, published_hash: str | None) -> list[Spec]:
    """The spec of each race."""
    if head.format != FORMAT:
        raise Unreadable(f"The file has format {head.format}, and this Rally reads {FORMAT}.")
    round = _round(head, _secret(head, published_hash))
    names = [*round.race_names, round.set_name]
    if [board.id for board in head.boards] != names or head.boards[-1].spec:
        raise Differs(f"The boards of {round} should be {', '.join(names)}.")
    return [_checked_spec(round, race, board) for race, board in enumerate(head.boards[:-1], 1)]


def _secret(head: Head, published: str | None) -> str:
    if head.seal is None:
        if published:
            raise Differs(f"A hash was published for {head.date}, but the file has no seal.")
        return ""
    actual = seals.commitment(head.seal.secret)
    for claimed, whose in ((head.seal.sha256, "the file's"), (published, "the published")):
        if claimed is not None and claimed.lower() != actual:
            raise Differs(f"The secret hashes to {actual}, which is not {whose} hash.")
    return head.seal.secret


def _round(head: Head, secret: str) -> Round:
    round = Round(event_id=DAILY, date=head.date, secret=secret, tracks=[""] * DAILY_RACES)
    if isinstance(head, RoundHead):
        if head.event == DAILY or not NAME.fullmatch(head.event):
            raise Unreadable(f"{head.event[:40]!r} cannot be the name of an event.")
        round.event_id, round.is_permanent = head.event, head.permanent
        round.tracks = [""] * max(len(head.boards) - 1, 1)
    return round


def _checked_spec(round: Round, race: int, board: Listed) -> Spec:
    given = board.spec
    if given is None:
        raise Unreadable(f"{board.id} has no spec.")
    if bool(board.timed_by) != isinstance(given.ruleset, Trusted):
        raise Differs(f"{board.id} and its track disagree on whether a game's server timed it.")
    if given.rules_version not in KNOWN_RULES or not 1 <= given.mask_set <= MASK_SET:
        raise Unreadable(
            f"{board.id} has rules version {given.rules_version} and mask set "
            f"{given.mask_set}. This Rally has {max(KNOWN_RULES)} and {MASK_SET}."
        )
    if round.is_daily or given.id == board.id:
        # The operator chooses the kind, surfaces, art and rules. The layout follows from the seed.
        plain = random_spec(round, race, given.kind, hills=given.hills, surfaces=given.surfaces)
        spec = specs.with_rules(plain, given.vehicle, given.laps, given.ruleset)
        if replace(spec, mask_set=given.mask_set) != given:
            raise Differs(f"{board.id} is not the {spec.kind} track of its seed, {spec.seed!r}.")
    elif _reusable_spec(given) != given:
        raise Differs(f"The track of {board.id} is not the one that {given.id[:80]!r} names.")
    try:
        track = track_of(given)
        if given.ruleset:
            outside.check(track)
    except ValueError as error:
        raise Differs(f"The track of {board.id} is not allowed. {error}") from None
    return given


def _reusable_spec(given: Spec) -> Spec | None:
    """What a server makes of the same layout and rules. Its id is a hash of them."""
    if given.layout and NAME.fullmatch(str(given.seed)):
        plain = specs.hand_made_spec(str(given.seed), given.layout)
    elif isinstance(given.seed, int) and 0 <= given.seed < CIRCUIT_SEEDS:
        plain = specs.circuit_spec(given.seed, hills=given.hills)
    else:
        return None
    spec = specs.reusable_spec(
        replace(plain, mask_set=given.mask_set), given.vehicle, given.laps, given.ruleset
    )
    return replace(spec, mask_set=given.mask_set)
