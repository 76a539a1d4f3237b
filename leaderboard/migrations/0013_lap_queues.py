from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0012_rulesets"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReferenceMedal",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "track_id",
                        "kind",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("track_id", models.CharField(max_length=80)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("par", "Par"),
                            ("gold", "Gold"),
                            ("silver", "Silver"),
                            ("bronze", "Bronze"),
                        ],
                        max_length=8,
                    ),
                ),
                ("time_ms", models.IntegerField()),
                ("inputs", models.BinaryField()),
            ],
            options={
                "db_table": "reference_medal",
                "default_permissions": (),
            },
        ),
        migrations.RemoveIndex(
            model_name="lap",
            name="lap_pending",
        ),
        migrations.AddField(
            model_name="claim",
            name="queue",
            field=models.IntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="lap",
            name="queue",
            field=models.IntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="lap",
            index=models.Index(
                condition=models.Q(("verdict", "pending")),
                fields=["queue", "id"],
                name="lap_queued",
            ),
        ),
    ]
