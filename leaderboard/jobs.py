"""The table of background jobs. Celery and the embedded server both run it.

Each job finds its work in SQL and may run twice, late, or in two processes at once. It returns
whether more work is waiting.
"""

import importlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import structlog

from leaderboard import sql
from leaderboard.accounts.deletion import finish_next_erasure
from leaderboard.accounts.devices import forget_expired_codes
from leaderboard.accounts.studios import forget_ended_bans
from leaderboard.archive.closing import close_days
from leaderboard.boards import calendar
from leaderboard.fairplay.flags import examine_next_lap
from leaderboard.fairplay.screening import FINGERPRINTS_KEPT, screen_new_bests
from leaderboard.fairplay.surveys import survey_boards
from leaderboard.laps.arrivals import first_id_since
from leaderboard.laps.planning import plan_next_board
from leaderboard.laps.verifying import verify_abandoned_laps, verify_new_laps
from leaderboard.models import Fingerprint
from leaderboard.moderation.bans import lift_expired_bans
from leaderboard.moderation.certain_copies import remove_certain_copies
from leaderboard.rankings.sync import rebuild_cold_boards
from leaderboard.webhooks.leaders import announce_leaders
from leaderboard.webhooks.outbox import prune_outbox
from leaderboard.webhooks.sending import send_webhooks

SWEEP_S = {"fast": 1, "slow": 2}
BURST_S = 30  # how much unused time a job with a share may save up

log = structlog.get_logger(__name__)


@dataclass
class Job:
    lane: str
    run: Callable[[datetime], bool]
    # Once it finds no more work, a process leaves it alone for this long.
    rest_s: float = 0
    # Past a burst, it gets this share of the lane's time, however much work is waiting.
    share: float = math.inf
    rests_until: float = -math.inf


def open_today(now: datetime) -> bool:
    """Opens the day ahead of its first visitor, so that its medals are ready."""
    calendar.today(now)
    return False


def forget_old_fingerprints(now: datetime) -> bool:
    Fingerprint.objects.filter(lap__lt=first_id_since(now - FINGERPRINTS_KEPT)).delete()
    return False


JOBS = [
    Job("fast", verify_new_laps),
    Job("fast", verify_abandoned_laps, rest_s=0.9),
    Job("fast", rebuild_cold_boards, rest_s=0.9),
    Job("fast", lift_expired_bans, rest_s=0.9),
    Job("fast", remove_certain_copies, share=0.5),
    Job("slow", open_today),
    Job("slow", screen_new_bests, share=0.1),
    Job("slow", announce_leaders, rest_s=1.9),
    Job("slow", close_days, rest_s=1.9),
    Job("slow", send_webhooks, rest_s=0.9),
    Job("slow", prune_outbox, rest_s=600),
    Job("slow", plan_next_board),
    Job("slow", survey_boards, rest_s=1.9),
    Job("slow", examine_next_lap, share=0.05),
    Job("slow", finish_next_erasure, rest_s=30),
    Job("slow", forget_expired_codes, rest_s=600),
    Job("slow", forget_old_fingerprints, rest_s=3600),
    Job("slow", forget_ended_bans, rest_s=600),
]


def run_lane(lane: str, now: datetime) -> bool:
    """Runs each job of a lane once. A job that fails holds up no other."""
    more = False
    for job in JOBS:
        started = time.monotonic()
        if job.lane != lane or started < job.rests_until:
            continue
        has_more = _attempt(job, now)
        ended = time.monotonic()
        job.rests_until = max(job.rests_until, started - BURST_S) + (ended - started) / job.share
        if job.rest_s and not has_more:
            job.rests_until = ended + job.rest_s
        more |= has_more
    return more


def _attempt(job: Job, now: datetime) -> bool:
    try:
        return job.run(now)
    except Exception as error:
        if sql.is_away(error):
            log.warning("the database is away", job=job.run.__name__, error=str(error))
        else:
            log.exception("job failed", job=job.run.__name__)
    return False


def warm_up() -> None:
    """Loads the compiled physics, which checks itself against a golden lap."""
    importlib.import_module("leaderboard.replay.compiled")
