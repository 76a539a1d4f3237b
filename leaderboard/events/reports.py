"""What a client is told about an event."""

import datetime as dt

import msgspec

from leaderboard.boards import forecast, rounds, seals
from leaderboard.boards.building import ticket_policy
from leaderboard.events.listing import Listing, State
from leaderboard.models import Round
from leaderboard.models.events import unless_forever
from leaderboard.rulesets.timed_by import TimedBy, timed_by
from trackgen.rulesets import TRUSTED


class Seal(msgspec.Struct):
    """`sha256` is the hash of the secret's text. The secret appears when its round opens."""

    date: dt.date
    sha256: str
    secret: str | None = None


class Seals(msgspec.Struct):
    seals: list[Seal]


class EventSummary(msgspec.Struct, kw_only=True):
    """An event's open round, or else its coming one, or else its last.

    `schedule` is `permanent`, `dated`, `daily`, `weekly` or `monthly`. A permanent round has no
    `closes_at`. `tracks`, `vehicle` and `ruleset` are names in the game file. Null means the stock
    truck, or Rally's physics. `boards` are in the order of `tracks`, and there are none
    until the round opens.
    """

    slug: str
    title: str
    state: State
    schedule: str
    date: dt.date | None
    opens_at: dt.datetime | None
    closes_at: dt.datetime | None
    accepts_until: dt.datetime | None
    tracks: list[str]
    vehicle: str | None
    ruleset: str | None
    laps: int
    boards: list[str]
    set: str | None
    timed_by: TimedBy = msgspec.UNSET


class EventReport(EventSummary, kw_only=True):
    """As in the list of events. `tickets` are `optional` or `required`."""

    tickets: str
    seal: Seal | None


def summary_of(listing: Listing) -> EventSummary:
    event, state, round = listing
    rules = round or event
    opened = round if state != "coming" else None
    return EventSummary(
        slug=event.slug,
        title=event.title,
        state=state,
        schedule=rules.repeat or ("permanent" if rules.is_permanent else "dated"),
        date=round.date if round else None,
        opens_at=rules.opens_at,
        closes_at=unless_forever(round.closes_at) if round else event.closes_at,
        accepts_until=unless_forever(round.accepts_until) if round else None,
        tracks=rules.tracks,
        vehicle=rules.vehicle or None,
        ruleset=rules.ruleset or None,
        laps=rules.laps,
        boards=opened.race_names if opened else [],
        set=opened.set_name if opened else None,
        timed_by=timed_by(rules.ruleset == TRUSTED),
    )


def report_of(listing: Listing) -> EventReport:
    summary = summary_of(listing)
    return EventReport(
        **msgspec.structs.asdict(summary),
        tickets=ticket_policy(bool(summary.timed_by)),
        seal=seal_of(listing.round) if listing.round else None,
    )


def seal_of(round: Round) -> Seal | None:
    return Seal(round.date, seals.commitment(round.secret), round.secret) if round.secret else None


def coming_seals(listing: Listing, now: dt.datetime) -> Seals:
    event, state, round = listing
    if state == "open" and (opens_at := rounds.next_opening(event, now)):
        round = forecast.round_at(event, round, opens_at)
    elif state != "coming" or round is None:
        return Seals([])
    hashes = seals.coming_commitments(event, round.date)
    return Seals([Seal(when, sha256) for when, sha256 in hashes.items()])
