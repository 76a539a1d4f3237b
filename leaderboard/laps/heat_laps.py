"""Stores laps that come with a heat's ticket, each in one commit with its result."""

from datetime import datetime
from typing import NamedTuple

from leaderboard.laps.storing import (
    Entry,
    Receipt,
    identity_of,
    receipts_of_stored,
    redeem_ticket,
    store,
    ticket_spent,
    wake_workers,
)
from leaderboard.models import Room
from leaderboard.refusals import Refusal
from leaderboard.rooms import heats
from leaderboard.rooms.advancing import changing_room


class Claim(NamedTuple):
    """A lap, and the result in a heat that its ticket names."""

    result_id: int
    entry: Entry


def store_in_heats(room_pk: int, entries: list[Entry], now: datetime) -> list[Receipt | Refusal]:
    """Only laps with a good ticket wait for the room's lock."""
    redeemed = [_claim(entry, now) for entry in entries]
    claims = [each for each in redeemed if isinstance(each, Claim)]
    receipts: list[Receipt | Refusal] = []
    if claims:
        with changing_room(room_pk, now) as room:
            receipts = _fill_results(room, claims, now)
        wake_workers({room.board.ruleset.queue})  # None could see the laps until now.
    return [receipts.pop(0) if isinstance(each, Claim) else each for each in redeemed]


def _claim(entry: Entry, now: datetime) -> Claim | Refusal:
    try:
        return Claim(redeem_ticket(entry, now).serial, entry)
    except Refusal as refusal:
        return refusal


def _fill_results(room: Room, claims: list[Claim], now: datetime) -> list[Receipt | Refusal]:
    """A lap may have been stored before, so it is the result that spends the ticket."""
    results = heats.stored_results(room, [claim.result_id for claim in claims])
    receipts: dict[int, Receipt | Refusal] = {}
    unfilled: dict[int, Entry] = {}
    for index, (result_id, entry) in enumerate(claims):
        result = results.get(result_id)
        if result is None or result.player_id != entry.player.id:
            detail = "This ticket's heat is not on record. Send the lap without it."
            receipts[index] = Refusal("bad_ticket", detail)
        elif result.lap_id:
            resent = receipts_of_stored({identity_of(entry)}, now).get(identity_of(entry))
            receipts[index] = (
                resent if resent and resent.lap_id == result.lap_id else ticket_spent()
            )
        else:
            unfilled[index] = entry
    # A racer who has lost their seat since the start still gets their lap in.
    removed = set(room.members.filter(removed=True).values_list("player", flat=True))
    racers = {(room.pk, player) for player in {e.player.id for e in unfilled.values()} - removed}
    receipts.update(zip(unfilled, store(list(unfilled.values()), racers, now), strict=True))
    finishes = [
        heats.Finish(results[result_id], receipt.lap_id, entry.time_ms, entry.arrived_at or now)
        for index, (result_id, entry) in enumerate(claims)
        if index in unfilled and isinstance(receipt := receipts[index], Receipt)
    ]
    heats.record_finishes(room, finishes, now)
    return [receipts[index] for index in range(len(claims))]
