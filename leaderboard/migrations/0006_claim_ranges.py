"""A claim covers a range of laps. The old ones are dropped: their laps are pending all the same."""

from typing import Any

from django.db import migrations, models


def skip_the_log(apps: Any, editor: Any) -> None:
    """Claims need not outlast a crash, so making one need not wait for the disk."""
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE claim SET UNLOGGED")


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0005_audit_log_and_webhooks")]

    operations = [
        migrations.DeleteModel(name="Claim"),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("first_lap_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("last_lap_id", models.BigIntegerField()),
                ("attempts", models.IntegerField()),
                ("expires_at", models.DateTimeField()),
            ],
            options={"db_table": "claim"},
        ),
        migrations.RunPython(skip_the_log, migrations.RunPython.noop),
    ]
