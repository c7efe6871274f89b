from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("collocations", "0007_plain_options")]

    operations = [
        migrations.AlterModelOptions("DictionaryUpload", {"ordering": ["-pk"]}),
        migrations.AddField(
            "DictionaryUpload",
            "created",
            models.DateTimeField(auto_now_add=True, default=timezone.now),
            preserve_default=False,
        ),
    ]
