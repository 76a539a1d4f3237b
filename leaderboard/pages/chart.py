"""Lays out a histogram as the bars of an SVG, 100 units square."""

from typing import NamedTuple

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from leaderboard.boards.medals import MedalTimes, medal_for
from leaderboard.pages.wording import clock
from leaderboard.rankings.player_rank import Histogram

_FEWEST_BARS = 8  # Fewer are drawn as narrow as these, in the middle.
_LOWEST_BAR = 2
_BAR = (
    '<rect class="{}" x="{}" y="{}" width="{}" height="{}"><title>{} from {} to {}</title></rect>'
)


class Chart(NamedTuple):
    bars: SafeString
    from_ms: int
    to_ms: int
    commonest_ms: int


def chart_of(histogram: Histogram, medals: MedalTimes, mine_ms: int | None) -> Chart | None:
    """A bar has the colour of the medal that its middle would win."""
    bins = histogram.bins
    if not bins:
        return None
    tallest = max(bins, key=lambda each: each.count)
    width = 100 / max(len(bins), _FEWEST_BARS)
    left = (100 - width * len(bins)) / 2
    bars = []
    for index, each in enumerate(bins):
        height = max(100 * each.count / tallest.count, _LOWEST_BAR) if each.count else 0
        medal = medal_for((each.from_ms + each.to_ms) // 2, medals) or "plain"
        is_mine = mine_ms is not None and each.from_ms <= mine_ms < each.to_ms
        box = (left + (index + 0.08) * width, 100 - height, 0.84 * width, height)
        bars.append(
            (
                "mine" if is_mine else medal,
                *(f"{length:.2f}" for length in box),
                f"{each.count:,}",
                clock(each.from_ms),
                clock(each.to_ms),
            )
        )
    return Chart(format_html_join("", _BAR, bars), bins[0].from_ms, bins[-1].to_ms, tallest.from_ms)
