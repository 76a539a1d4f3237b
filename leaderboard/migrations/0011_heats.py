import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0010_manage_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="Heat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("starts_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "heat",
            },
        ),
        migrations.CreateModel(
            name="HeatResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("arrived_at", models.DateTimeField(null=True)),
                ("late", models.BooleanField(default=False)),
                ("retired", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "heat_result",
            },
        ),
        migrations.CreateModel(
            name="Presence",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("token_id", models.BigIntegerField(null=True)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "db_table": "presence",
            },
        ),
        migrations.AddField(
            model_name="member",
            name="offline_since",
            field=models.DateTimeField(default=django.utils.timezone.now, null=True),
        ),
        migrations.AddField(
            model_name="member",
            name="ready",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="room",
            name="due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="room",
            name="heat_count",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="room",
            name="is_public",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="room",
            name="next_heat_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="room",
            name="revision",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="room",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="room_due"
            ),
        ),
        migrations.AddField(
            model_name="heat",
            name="room",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="heats",
                to="leaderboard.room",
            ),
        ),
        migrations.AddField(
            model_name="heatresult",
            name="heat",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="leaderboard.heat",
            ),
        ),
        migrations.AddField(
            model_name="heatresult",
            name="lap",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="leaderboard.lap",
            ),
        ),
        migrations.AddField(
            model_name="heatresult",
            name="player",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="heat_results",
                to="leaderboard.player",
            ),
        ),
        migrations.AddField(
            model_name="presence",
            name="player",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="presences",
                to="leaderboard.player",
            ),
        ),
        migrations.AddField(
            model_name="presence",
            name="room",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="presences",
                to="leaderboard.room",
            ),
        ),
        migrations.AddConstraint(
            model_name="heat",
            constraint=models.UniqueConstraint(fields=("room", "number"), name="heat_once"),
        ),
        migrations.AddConstraint(
            model_name="heatresult",
            constraint=models.UniqueConstraint(fields=("heat", "player"), name="heat_result_once"),
        ),
    ]
