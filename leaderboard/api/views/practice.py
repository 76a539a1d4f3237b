"""Laps that are judged and not kept."""

from typing import Literal

import msgspec

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.terms import TRACK_REFUSALS, RulesVersion
from leaderboard.api.views.submissions import pack_and_clear
from leaderboard.boards.lookup import find_track
from leaderboard.boards.medals import MedalKind, medal_for, medal_times
from leaderboard.laps.reports import path_hash_text
from leaderboard.laps.storing import check_rules
from leaderboard.models.files import stored_ruleset
from leaderboard.rulesets.inputs import Inputs, TimeMs
from leaderboard.rulesets.lap_times import lap_times
from leaderboard.rulesets.verdicts import explain


class PracticeLap(msgspec.Struct):
    """Without `time_ms`, the replay's time is taken."""

    inputs: Inputs
    time_ms: TimeMs | None = None
    rules_version: RulesVersion | None = None


class PracticeVerdict(msgspec.Struct):
    """`time_ms` is the replayed time. Only a track that is named by its race has medals."""

    track: str
    status: Literal["verified", "rejected"]
    time_ms: int | None
    splits_ms: list[int]
    medal: MedalKind | None
    path_hash: str | None
    reason: str | None
    detail: str | None
    tick: int
    lap_times_ms: list[int] | msgspec.UnsetType = msgspec.UNSET
    best_lap_ms: int | msgspec.UnsetType | None = msgspec.UNSET


@Endpoint(
    "POST",
    "tracks/{track}/practice",
    refuses=(*TRACK_REFUSALS, "other_rules"),
    body_bytes=limits.LAP_BODY_BYTES,
    pool="practice",
)
def practise(context: RequestContext, track: str, body: PracticeLap) -> PracticeVerdict:
    """Have a lap judged at once, on any track that has opened. No ranking changes."""
    spec, race = find_track(track, context.now)
    medals = medal_times(race) if race else {}
    ruleset = stored_ruleset(spec)
    check_rules(body.rules_version, ruleset.version)
    claimed_ms = None if body.time_ms is None else int(body.time_ms)
    inputs = pack_and_clear(ruleset, body.inputs, claimed_ms)
    context.budget.replay(limits.PRACTICE_SECONDS, ruleset.replay_cost_ms(inputs))
    verdict = context.budget.ruleset(spec).judge_one(inputs, claimed_ms)
    reason, time_ms = verdict.reason, verdict.time_ms
    return PracticeVerdict(
        track=spec.id,
        status="rejected" if reason else "verified",
        time_ms=time_ms,
        splits_ms=list(verdict.splits_ms),
        medal=medal_for(time_ms, medals) if time_ms and not reason else None,
        path_hash=path_hash_text(verdict.path_hash),
        reason=reason,
        detail=explain(reason, verdict.tick, time_ms) if reason else None,
        tick=verdict.tick,
        **lap_times(ruleset, verdict.splits_ms),
    )
