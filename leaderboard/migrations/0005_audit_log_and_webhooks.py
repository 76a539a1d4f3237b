from typing import Any

import django.db.models.deletion
from django.db import migrations, models

# The keys must be those that the running code looks for, as in migration 0002.
from leaderboard.players.folding import search_key


def remember_barred_names(apps: Any, schema_editor: Any) -> None:
    """Until now, a former name was kept only if a moderator took it."""
    former_name = apps.get_model("leaderboard", "FormerName")
    renames = apps.get_model("leaderboard", "Action").objects.exclude(old_name="")
    former_name.objects.bulk_create(
        former_name(
            player_id=player_id,
            name=name,
            search_key=search_key(name),
        )
        for player_id, name in renames.values_list("player", "old_name").distinct()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0004_recovery_code"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="disabled_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="webhook",
            name="leased_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.CharField(
                choices=[
                    ("clear", "Clear"),
                    ("disqualify", "Disqualify"),
                    ("restore", "Restore"),
                    ("ban", "Ban"),
                    ("unban", "Unban"),
                    ("rename", "Rename"),
                    ("undo", "Undo"),
                    ("key", "Server key"),
                    ("webhook", "Webhook"),
                    ("account", "Account"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="action",
            name="player",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="actions",
                to="leaderboard.player",
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="day",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="leaderboard.day",
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="event",
            field=models.CharField(
                choices=[
                    ("day.closed", "day closed"),
                    ("leader.changed", "new leader"),
                    ("webhook.test", "test"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="FormerName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("search_key", models.TextField()),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_names",
                        to="leaderboard.player",
                    ),
                ),
            ],
            options={
                "db_table": "former_name",
                "default_permissions": (),
            },
        ),
        migrations.RunPython(remember_barred_names, migrations.RunPython.noop),
    ]
