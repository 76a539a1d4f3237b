from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0011_heats"),
    ]

    operations = [
        migrations.CreateModel(
            name="PublishedRuleset",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("ruleset", models.JSONField()),
            ],
            options={
                "db_table": "ruleset",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                ("sha256", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.BinaryField()),
            ],
            options={
                "db_table": "file",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="event",
            name="ruleset",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="round",
            name="ruleset",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
    ]
