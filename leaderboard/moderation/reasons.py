"""The text of a moderator's reason or of a player's report."""

import regex

from leaderboard.refusals import Refusal


def clean_reason(text: str, most: int) -> str:
    """One line, however it was typed or pasted."""
    reason = " ".join(text.replace("\ufeff", "").split())
    if not 0 < len(reason) <= most:
        raise Refusal("bad_reason", f"A reason has 1 to {most} characters.")
    if control := regex.search(r"\p{Cc}", reason):
        raise Refusal(
            "bad_reason",
            f"A reason cannot hold control characters, and this one has U+{ord(control[0]):04X}.",
        )
    return reason
