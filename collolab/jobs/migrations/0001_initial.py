import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collocations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.TextField()),
                ("function", models.CharField(max_length=200)),
                ("arguments", models.JSONField(default=dict)),
                ("queue", models.CharField(default="default", max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("share", models.FloatField(default=0, help_text="How much is done, from 0 to 1.")),
                ("stage", models.TextField(default="Waiting to start")),
                ("error", models.TextField(blank=True)),
                ("result_url", models.TextField(blank=True)),
                ("attempt", models.PositiveIntegerField(default=1)),
                ("interruptions", models.PositiveIntegerField(default=0)),
                ("heartbeat", models.DateTimeField(auto_now_add=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="collocations.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
