"""Modules and studios' track files. They are never deleted, so that old laps always replay."""

from django.db import models


class StoredFile(models.Model):
    sha256 = models.CharField(primary_key=True, max_length=64)
    content = models.BinaryField()

    class Meta:
        db_table = "file"
        default_permissions = ()


def read_stored_file(sha256: str) -> bytes:
    return bytes(StoredFile.objects.get(pk=sha256).content)
