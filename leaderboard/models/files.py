"""Modules and studios' track files. They are never deleted, so that old laps always replay."""

from django.db import models

from leaderboard.rulesets.interface import Ruleset
from leaderboard.rulesets.lookup import ruleset_for
from trackgen.rulesets import File
from trackgen.spec import Spec


class StoredFile(models.Model):
    sha256 = models.CharField(primary_key=True, max_length=64)
    content = models.BinaryField()

    class Meta:
        db_table = "file"
        default_permissions = ()


def read_stored_file(file: File) -> bytes:
    return bytes(StoredFile.objects.get(pk=file.sha256).content)


def stored_ruleset(spec: Spec) -> Ruleset:
    """The ruleset of a track that this server has published."""
    return ruleset_for(spec, read_stored_file)
