"""Reads a `[rulesets.NAME]` table, and checks its module."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from leaderboard.events import values
from leaderboard.events.attachments import Attachments
from leaderboard.events.mistakes import BadValue, Mistakes
from leaderboard.rulesets.webassembly import bounds
from trackgen.rulesets import TRUSTED, Control, WebAssembly

_EXAMPLES = {
    "module": '"kart.wasm"',
    "tick_rate": "60",
    "controls": '[{ name = "steer", min = -127, max = 127 }]',
}
_bound = partial(values.whole_number, least=bounds.LEAST_CONTROL, most=bounds.MOST_CONTROL)


def ruleset_name(value: object) -> str:
    if (name := values.name(value)) == TRUSTED:
        raise BadValue("That is the name for times that a game server sends. It needs no table.")
    return name


def ruleset_keys(attachments: Attachments) -> dict[str, Callable[[Any], Any]]:
    return {
        "module": attachments.module,
        "tick_rate": partial(values.whole_number, least=1, most=bounds.TICK_RATE),
        "controls": _controls,
    }


def ruleset_of(name: str, given: dict[str, Any]) -> WebAssembly:
    if missing := [f"{key} = {example}" for key, example in _EXAMPLES.items() if key not in given]:
        raise BadValue(f"A ruleset also needs, for example, {' and '.join(missing)}.")
    max_ticks = bounds.most_ticks(given["tick_rate"], given["controls"])
    return WebAssembly(name, max_ticks=max_ticks, **given)


def check_modules(
    rulesets: Mapping[str, WebAssembly], attachments: Attachments, mistakes: Mistakes
) -> None:
    for name, ruleset in rulesets.items():
        # Late: it loads wasmtime.
        from leaderboard.rulesets.webassembly.checking import problems_of

        content = attachments.contents[ruleset.module.sha256]
        for problem in problems_of(content, len(ruleset.controls)):
            mistakes.add(("rulesets", name, "module"), problem)


def _controls(value: object) -> tuple[Control, ...]:
    controls = values.items(value, _control, "controls", 1, bounds.CONTROLS)
    for index, control in enumerate(controls):
        if any(control.name == earlier.name for earlier in controls[:index]):
            raise BadValue(f'Two controls are named "{control.name}".', index)
    return controls


def _control(value: object) -> Control:
    given = {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else {}
    if given.keys() != {"name", "min", "max"}:
        raise BadValue(
            f"A control has just a name, min and max, as in {_EXAMPLES['controls'][1:-1]}."
        )
    control = Control(values.title(given["name"]), _bound(given["min"]), _bound(given["max"]))
    if not 0 <= control.max - control.min < bounds.CONTROL_VALUES:
        raise BadValue(
            f"A control's `max` must be 0 to {bounds.CONTROL_VALUES - 1:,} more than its `min`."
        )
    return control
