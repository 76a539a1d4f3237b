import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0002_name_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="CertainCopy",
            fields=[
                (
                    "lap",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="leaderboard.lap",
                    ),
                ),
                ("evidence", models.JSONField()),
            ],
            options={
                "db_table": "certain_copy",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "track",
                        "value",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("track", models.IntegerField()),
                ("value", models.BigIntegerField()),
            ],
            options={
                "db_table": "fingerprint",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="FingerprintCursor",
            fields=[
                (
                    "board",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="fingerprint_cursor",
                        serialize=False,
                        to="leaderboard.board",
                    ),
                ),
                ("revision", models.BigIntegerField()),
                ("with_medals", models.BooleanField()),
            ],
            options={
                "db_table": "fingerprint_cursor",
                "default_permissions": (),
            },
        ),
        migrations.RemoveIndex(
            model_name="lap",
            name="lap_path",
        ),
        migrations.AddIndex(
            model_name="lap",
            index=models.Index(
                condition=models.Q(("path_hash__isnull", False)),
                fields=["path_hash", "id"],
                name="lap_path",
            ),
        ),
        migrations.AddField(
            model_name="fingerprint",
            name="lap",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="leaderboard.lap",
            ),
        ),
    ]
