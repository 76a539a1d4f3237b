from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0008_events_and_rounds")]

    operations = [
        migrations.AddField(
            model_name="round",
            name="tracks",
            field=models.JSONField(default=["random-dirt"] * 3),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="round", name="vehicle", field=models.CharField(blank=True, max_length=40)
        ),
        migrations.AddField(model_name="round", name="laps", field=models.IntegerField(default=1)),
    ]
