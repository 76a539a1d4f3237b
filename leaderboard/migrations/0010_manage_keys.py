from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0009_round_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="serverkey",
            name="manages",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It can also apply game files.",
                verbose_name="manage key",
            ),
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
                    ("game", "Events"),
                ],
                max_length=12,
            ),
        ),
    ]
