"""What an operator does to an event, beyond what a game file says. Each is a line of the log."""

from contextlib import AbstractContextManager
from datetime import datetime

from leaderboard.boards import rounds
from leaderboard.events.editing import editing, end_event, save_event
from leaderboard.models import Action, Event
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal


def end(event: Event, author: str, now: datetime) -> Action:
    with _editing(event, now):
        end_event(event, now)
        return _log("Ended", event, author, now)


def restart(event: Event, author: str, now: datetime) -> Action:
    if not event.ended_at:
        raise Refusal("nothing_to_do", f"{event.title} has not been ended.")
    with _editing(event, now):
        event.ended_at = None
        if not rounds.next_opening(event, now):
            detail = (
                f"{event.title} has no round to come. First let it repeat, or give it new dates."
            )
            raise Refusal("nothing_to_do", detail)
        save_event(event, now)
        return _log("Restarted", event, author, now)


def set_hidden(event: Event, author: str, now: datetime, *, hidden: bool) -> Action:
    if event.slug == DAILY:
        raise Refusal("nothing_to_do", "The daily race is always shown.")
    if event.hidden == hidden:
        raise Refusal(
            "nothing_to_do", f"{event.title} is already {'hidden' if hidden else 'shown'}."
        )
    with _editing(event, now):
        event.hidden = hidden
        save_event(event, now)
        return _log("Hid" if hidden else "Unhid", event, author, now)


def _editing(event: Event, now: datetime) -> AbstractContextManager[None]:
    return editing(now, Event.objects.filter(slug=event.slug))


def _log(verb: str, event: Event, author: str, now: datetime) -> Action:
    return Action.record(Action.Kind.GAME, f"{verb} the event {event.slug}.", author, now)
