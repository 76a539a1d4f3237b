"""What moderators decided."""

from django.db import models


class Action(models.Model):
    """One line of the audit log."""

    reason = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        db_table = "action"
