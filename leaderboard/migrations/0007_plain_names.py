import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_claim_ranges")]

    operations = [
        migrations.RenameField("webhook", "rests_until", "backoff_until"),
        migrations.RemoveIndex("case", "case_queued"),
        migrations.RenameField("case", "stake", "priority"),
        migrations.AddIndex("case", models.Index(fields=["priority", "id"], name="case_queued")),
        migrations.RenameModel("Survey", "TopScanCursor"),
        migrations.AlterModelTable("topscancursor", "top_scan_cursor"),
        migrations.AlterField(
            "topscancursor",
            "board",
            models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="top_scan",
                serialize=False,
                to="leaderboard.board",
            ),
        ),
    ]
