from django.db import migrations


class Migration(migrations.Migration):
    """Only the class is renamed. Its table stays as it is."""

    dependencies = [("survey", "0011_preregistration")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Invitation", "PersonalLink"),
                migrations.AlterModelTable("PersonalLink", "survey_invitation"),
            ]
        )
    ]
