from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0006_platform_routes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="survey",
            name="design",
            field=models.JSONField(db_column="design", default=dict, help_text="How the items were first chosen."),
        ),
        migrations.RenameField(model_name="survey", old_name="design", new_name="stored_design"),
    ]
