from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("collocations", "0006_widened_lists")]

    operations = [migrations.AlterModelOptions(name, {"ordering": ["-pk"]}) for name in ("corpus", "dictionary")]
