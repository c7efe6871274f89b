"""Only the model's name changes. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0006_earlier_withdrawals")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Evaluation", "evaluation_evaluation"),
                migrations.RenameModel("Evaluation", "SavedEvaluation"),
            ]
        )
    ]
