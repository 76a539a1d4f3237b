"""Makes the daily race an event and its days rounds, and gives each board a kind and a policy."""

import datetime

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.deletion import PROTECT
from django.db.models.fields.json import KT
from django.utils import timezone

REPEATS = [("daily", "Daily"), ("weekly", "Weekly"), ("monthly", "Monthly")]
FOLLOWERS = ("top_scan_due", "screening_due", "announcing_due")
OLD_LAP_IDS, NEW_LAP_IDS = 2**43, 2**39


def fill(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    names = ("Event", "Day", "Round", "DaySeal", "Seal", "Board", "Delivery")
    event, day, round_, day_seal, seal, board, delivery = (
        apps.get_model("leaderboard", name).objects for name in names
    )
    if day.exists():
        since = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
        event.create(
            slug="daily",
            title="Daily race",
            tracks=["random-dirt"] * 3,
            repeat="daily",
            scheduled_at=since,
        )
    days = day.order_by("date").values()
    round_.bulk_create(round_.model(event_id="daily", repeat="daily", **each) for each in days)
    seal.bulk_create(seal.model(event="daily", **each) for each in day_seal.values())
    its_round = Subquery(round_.filter(date=OuterRef("day")).values("id"))
    delivery.update(round=its_round)

    board.filter(day=None).update(kind="room", members_only=True, flag_depth=3)
    board.exclude(day=None).update(round=its_round)
    for race in (1, 2, 3):
        board.filter(name__endswith=f"-race{race}").update(
            kind="race", race=race, publishes_inputs=True, flag_depth=20
        )
    tracked = board.exclude(kind="set")
    tracked.update(track_id=KT("track_spec__id"))

    raced = tracked.filter(revision__gt=0)
    raced.exclude(top_scan__revision=F("revision")).update(top_scan_due=F("revision"))
    watched = Q(accepts_until__gt=timezone.now() - datetime.timedelta(days=1))
    raced.filter(watched).update(screening_due=F("revision"))
    raced.filter(kind="race", round__archived_at=None).update(announcing_due=F("revision"))

    # Four bits of a sort key pass from the lap's id to the time.
    apps.get_model("leaderboard", "Best").objects.exclude(sort_key=None).update(
        sort_key=F("sort_key") / OLD_LAP_IDS * NEW_LAP_IDS + F("sort_key") % OLD_LAP_IDS
    )
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table with checks pending.


def named(table: str, content: str) -> migrations.CreateModel:
    fields = [
        ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
        (content, models.JSONField()),
    ]
    options = {"db_table": table, "default_permissions": ()}
    return migrations.CreateModel(f"Published{table.title()}", fields, options)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0007_plain_names")]

    operations = [
        named("layout", "layout"),
        named("vehicle", "handling"),
        migrations.CreateModel(
            "Event",
            [
                ("slug", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=80)),
                ("tracks", models.JSONField()),
                ("vehicle", models.CharField(blank=True, max_length=40)),
                ("laps", models.IntegerField(default=1)),
                ("publish_inputs", models.BooleanField(default=False)),
                ("copy_checks", models.BooleanField(default=True)),
                ("repeat", models.CharField(blank=True, choices=REPEATS, max_length=8)),
                ("opens_at", models.DateTimeField(blank=True, null=True)),
                ("closes_at", models.DateTimeField(blank=True, null=True)),
                ("scheduled_at", models.DateTimeField(editable=False)),
                ("hidden", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(editable=False, null=True)),
                ("next_round_at", models.DateTimeField(db_index=True, editable=False, null=True)),
                ("edition", models.IntegerField(db_index=True, default=0, editable=False)),
            ],
            {"db_table": "event"},
        ),
        migrations.CreateModel(
            "Round",
            [
                ("id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "event",
                    models.ForeignKey(
                        "leaderboard.event", PROTECT, db_index=False, related_name="rounds"
                    ),
                ),
                ("date", models.DateField()),
                ("repeat", models.CharField(blank=True, choices=REPEATS, max_length=8)),
                ("is_permanent", models.BooleanField(default=False)),
                ("opens_at", models.DateTimeField()),
                ("closes_at", models.DateTimeField()),
                ("accepts_until", models.DateTimeField()),
                ("secret", models.CharField(blank=True, max_length=64)),
                ("archived_at", models.DateTimeField(blank=True, null=True)),
            ],
            {
                "db_table": "round",
                "constraints": [
                    models.UniqueConstraint(fields=("event", "date"), name="round_once")
                ],
                "indexes": [
                    models.Index(fields=["event", "closes_at"], name="round_by_close"),
                    models.Index(
                        fields=["accepts_until"],
                        condition=Q(archived_at=None),
                        name="round_unarchived",
                    ),
                    models.Index(
                        fields=["closes_at"],
                        condition=Q(archived_at__isnull=False),
                        name="round_archived",
                    ),
                ],
            },
        ),
        migrations.RenameModel("Seal", "DaySeal"),
        migrations.CreateModel(
            "Seal",
            [
                ("pk", models.CompositePrimaryKey("event", "date", serialize=False)),
                ("event", models.CharField(max_length=40)),
                ("date", models.DateField()),
                ("secret", models.CharField(max_length=64)),
            ],
            {"db_table": "round_seal"},
        ),
        migrations.AlterField("board", "name", models.CharField(max_length=80, unique=True)),
        migrations.AddField(
            "board",
            "kind",
            models.CharField(
                choices=[("race", "Race"), ("set", "Set"), ("room", "Room")],
                default="set",
                max_length=8,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            "board",
            "round",
            models.ForeignKey("leaderboard.round", PROTECT, null=True, related_name="boards"),
        ),
        migrations.AddField("board", "race", models.IntegerField(default=0)),
        migrations.AddField(
            "board", "track_id", models.CharField(blank=True, db_index=True, max_length=80)
        ),
        migrations.AddField("board", "members_only", models.BooleanField(default=False)),
        migrations.AddField("board", "publishes_inputs", models.BooleanField(default=False)),
        migrations.AddField("board", "flag_depth", models.IntegerField(default=0)),
        migrations.AddField("board", "copy_checks", models.BooleanField(default=True)),
        *(
            migrations.AddField("board", due, models.BigIntegerField(null=True))
            for due in FOLLOWERS
        ),
        *(
            migrations.AddIndex(
                "board",
                models.Index(
                    fields=[due], condition=Q((f"{due}__isnull", False)), name=f"board_{due}"
                ),
            )
            for due in FOLLOWERS
        ),
        migrations.AddField(
            "delivery",
            "round",
            models.ForeignKey(
                "leaderboard.round", PROTECT, db_index=False, null=True, related_name="+"
            ),
        ),
        migrations.AlterField(
            "delivery",
            "event",
            models.CharField(
                choices=[
                    ("day.closed", "day closed"),
                    ("round.closed", "round closed"),
                    ("leader.changed", "new leader"),
                    ("webhook.test", "test"),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(fill),
        migrations.RemoveField("board", "day"),
        migrations.RemoveField("delivery", "day"),
        migrations.DeleteModel("Day"),
        migrations.DeleteModel("DaySeal"),
        migrations.DeleteModel("TopScanCursor"),
    ]
