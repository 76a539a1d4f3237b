from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from trackgen.art.tiles import CODES, painted_masks
from trackgen.course import SURFACES
from trackgen.dirt.masks import Masks, mask_file, store_masks, stored_masks
from trackgen.spec import MASK_SET


class Command(BaseCommand):
    help = "Computes the tiles' masks from the pixels of their art, and stores those of a new set."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--set", type=int, default=MASK_SET, dest="mask_set", metavar="N")
        parser.add_argument(
            "--check", action="store_true", help="write nothing; fail if art and masks differ"
        )

    def handle(self, *args: Any, mask_set: int, check: bool, **options: Any) -> None:
        try:
            masks = _shared_masks(mask_set)
            if not check and not mask_file(mask_set).exists():
                store_masks(mask_set, masks)
                self.stdout.write(f"Wrote {mask_file(mask_set)}.")
            changed = _differing(masks, stored_masks(mask_set))
        except (OSError, ValueError) as error:
            raise CommandError(f"Mask set {mask_set}: {error}") from error
        if changed:
            raise CommandError(
                f"The art of set {mask_set} differs from its masks in codes {changed}. Old laps "
                "were judged on those masks, so make this art a new set. If the set was never "
                f"raced on, delete {mask_file(mask_set)} and run `rally masks` again."
            )
        self.stdout.write(f"The masks of set {mask_set} match its art.")


def _shared_masks(mask_set: int) -> Masks:
    masks = painted_masks(mask_set, SURFACES[0])
    for surface in SURFACES[1:]:
        if codes := _differing(masks, painted_masks(mask_set, surface)):
            raise ValueError(f"{surface} and {SURFACES[0]} have different edges in codes {codes}.")
    return masks


def _differing(masks: Masks, others: Masks) -> list[int]:
    return [code for code, a, b in zip(CODES, masks, others, strict=True) if a != b]
