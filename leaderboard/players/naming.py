"""The one place that stores a player's name, with all that is derived from it."""

from django.db import IntegrityError, transaction
from django.db.models import Q

from leaderboard.models import NameTerm, Player
from leaderboard.players.folding import look_key, name_key, search_terms
from leaderboard.refusals import Refusal


def store_name(player: Player, name: str) -> None:
    """Gives a player a clean name, or erases theirs if it is "". It saves a new player whole.

    Refuses a name that is like another player's. Whoever has this very name already keeps it.
    """
    if name == player.name:
        return
    fields = {
        "name": name,
        "name_key": name_key(name) or None,
        "look_key": look_key(name) or None,
        "name_exemption": 0,
    }
    alike = Q(name_key=fields["name_key"]) | Q(look_key=fields["look_key"])
    try:
        with transaction.atomic():
            # The unique constraints settle a race, but they do not see exempt names.
            if name and (holder := Player.objects.filter(alike).exclude(pk=player.pk)):
                raise _taken(name, holder[0].name)
            _save(player, fields)
    except IntegrityError:
        raise _taken(name, name) from None


def _save(player: Player, fields: dict[str, str | int | None]) -> None:
    is_new = player.pk is None
    for field, value in fields.items():
        setattr(player, field, value)
    player.save(update_fields=None if is_new else fields)
    if not is_new:
        NameTerm.objects.filter(player=player).delete()
    NameTerm.objects.bulk_create(
        NameTerm(player=player, term=term, start=NameTerm.Start.WORD if n else NameTerm.Start.NAME)
        for n, term in enumerate(search_terms(player.name))
    )


def _taken(name: str, held: str) -> Refusal:
    like = "" if held == name else f", which is too like {name!r}"
    return Refusal("name_taken", f"Another player has the name {held!r}{like}.")
