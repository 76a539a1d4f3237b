"""Which round of an event it is.

A round and its boards are stored when they are first asked for while they take laps, so no job has
to be on time. A day of the daily race that passed without that is only derived from its date, so
reading the past writes nothing.
"""

from datetime import date, datetime

from django.db.models import QuerySet

from leaderboard.boards import forecast, seals
from leaderboard.boards.building import round_boards
from leaderboard.boards.ids import no_such_event, parse_slug
from leaderboard.boards.schedule import ONE_DAY, local_date, midnight, next_period_start
from leaderboard.infra import sql
from leaderboard.infra.wakeups import wake
from leaderboard.models import Board, Event, Round
from leaderboard.models.events import DAILY, FOREVER, Repeat
from leaderboard.refusals import Refusal

DAILY_RACES = 3
FIRST_DATE = date(2000, 1, 1)
# The id of a derived day and of its boards. No row has it, so queries find such a board empty.
UNSTORED = 0


def stock_daily_race() -> Event:
    """The daily race until an operator changes it. It is not saved."""
    tracks, since = ["random-dirt"] * DAILY_RACES, midnight(FIRST_DATE)
    return Event(DAILY, "Daily race", tracks, repeat=Repeat.DAILY, scheduled_at=since)


def find_event(slug: str) -> Event:
    event = Event.objects.filter(slug=slug).first()
    if event is None and slug != DAILY:
        raise no_such_event()
    return event or stock_daily_race()


def visible_event(name: str) -> Event:
    event = find_event(parse_slug(name))
    if event.hidden:
        raise no_such_event()
    return event


def current_round(slug: str, now: datetime) -> Round | None:
    """The round that is open at `now`, if there is one."""
    if found := _covering(slug, now):
        return found
    if not _is_running(find_event(slug), now):
        return None
    with sql.exclusive(sql.Lock.CALENDAR):
        event, found = find_event(slug), _covering(slug, now)
        if found or not _is_running(event, now):
            return found
        opened = _store(event, _due_round(event, now))
    wake("slow")
    return opened


def latest_round(slug: str, now: datetime) -> Round:
    """The round that is open, or else the last one that was."""
    past = _rounds(slug).filter(opens_at__lte=now).order_by("-closes_at")
    if found := current_round(slug, now) or past.first():
        return found
    if opens_at := next_opening(visible_event(slug), now):
        raise Refusal("not_open_yet", f"That event opens at {opens_at:%Y-%m-%d %H:%M} UTC.")
    raise Refusal("not_found", "That event is over, and had no round.")


def round_on(when: date, latest: Round, now: datetime) -> Round:
    """The round of that date, given its event's latest."""
    if when == latest.date:
        return latest
    if when > latest.date:
        if not latest.is_daily and when < local_date(latest.closes_at):
            raise Refusal("not_found", f"{when} is in the round of {latest.date}. Use that date.")
        current = "Today is" if latest.is_daily else "The latest round is that of"
        raise Refusal("not_open_yet", f"{when} has not opened yet. {current} {latest.date}.")
    stored = _rounds(latest.event_id).filter(date=when)
    if found := stored.first():
        return found
    if not latest.is_daily:
        raise Refusal("not_found", f"That event has no round of {when}.")
    if when < FIRST_DATE:
        raise Refusal("not_found", f"There are no races before {FIRST_DATE}.")
    day = _period(stock_daily_race(), when, now)
    if now >= day.accepts_until:
        day.pk, day.archived_at = UNSTORED, day.accepts_until
        return day
    with sql.exclusive(sql.Lock.CALENDAR):
        event = find_event(DAILY)
        return stored.first() or _store(event, _period(event, when, now))


def boards_in(round: Round) -> list[Board]:
    """The round's set, then its races."""
    if round.pk != UNSTORED:
        return list(round.boards.order_by("id"))
    boards = round_boards(round.event, round)
    for board in boards:
        board.pk, board.nonce = UNSTORED, board.name
    return boards


def next_opening(event: Event, now: datetime) -> datetime | None:
    """When the round after the one that is open at `now` opens, if there will be one."""
    if event.ended_at or _has_had_its_round(event):
        return None
    current = _covering(event.slug, now)
    opens_at = max(current.closes_at if current else now, event.starts_at)
    return opens_at if opens_at < (event.closes_at or FOREVER) else None


def _rounds(slug: str) -> QuerySet[Round]:
    return Round.objects.filter(event=slug).select_related("event")


def _covering(slug: str, now: datetime) -> Round | None:
    open_now = _rounds(slug).filter(opens_at__lte=now, closes_at__gt=now)
    return open_now.order_by("closes_at").first()


def _is_running(event: Event, now: datetime) -> bool:
    """Whether a round should open, if none is open."""
    in_hours = event.repeat or event.starts_at <= now < (event.closes_at or FOREVER)
    return bool(in_hours) and not event.ended_at and not _has_had_its_round(event)


def _has_had_its_round(event: Event) -> bool:
    if event.repeat:
        return False
    single = _rounds(event.slug).filter(repeat="")
    if event.is_permanent:
        return single.filter(is_permanent=True).exists()
    return single.filter(closes_at__gt=event.starts_at).exists()


def _due_round(event: Event, now: datetime) -> Round:
    rounds = _rounds(event.slug)
    last = rounds.filter(closes_at__lte=now).order_by("-closes_at").first()
    when = forecast.due_date(event, last, now)
    while rounds.filter(date=when, closes_at__lte=now).exists():
        when += ONE_DAY
    # After a move east with the clock set back, the date may name a round that has yet to open.
    while rounds.filter(date=when).exists():
        when -= ONE_DAY
    if event.repeat:
        return _period(event, when, now)
    return _sealed(forecast.unsaved_round(event, when, last, now), now)


def _period(event: Event, when: date, now: datetime) -> Round:
    """It meets its stored neighbours exactly, whatever zone or schedule they were opened in."""
    rounds = _rounds(event.slug)
    before = rounds.filter(date__lt=when).order_by("-date").first()
    after = rounds.filter(date=next_period_start(event.repeat, when)).first()
    return _sealed(forecast.unsaved_round(event, when, before, now, after), now)


def _sealed(round: Round, now: datetime) -> Round:
    round.secret = seals.secret_for(round.event, round.date, may_seal=now < round.closes_at)
    return round


def _store(event: Event, round: Round) -> Round:
    if not Event.objects.filter(slug=event.slug).exists():  # the daily race's first day
        event.save(force_insert=True)
    round.save(force_insert=True)
    for board in round_boards(event, round):
        board.save()
    return round
