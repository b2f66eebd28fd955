from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="is_staged",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="scenes_end",
            field=models.BigIntegerField(db_default=9223372036854775807, default=9223372036854775807),
        ),
    ]
