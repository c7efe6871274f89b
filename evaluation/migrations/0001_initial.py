import django.db.models.deletion
from django.db import migrations, models

import collolab.web.fields
import evaluation.models.results


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collocations", "0002_initial"),
        ("jobs", "0001_initial"),
        ("survey", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="GoldStandard",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("version", models.CharField(help_text="The version of Collolab that made it.", max_length=40)),
                ("low", models.IntegerField(help_text="The scale's lower end.")),
                ("high", models.IntegerField(help_text="The scale's upper end.")),
                ("method", models.CharField(default="weighted", max_length=20)),
                (
                    "screen",
                    models.BooleanField(default=True, help_text="Whether raters who fail the controls are left out."),
                ),
                (
                    "overrides",
                    models.JSONField(default=dict, help_text="By rater: whether to exclude them, and the reason."),
                ),
                ("seed", models.PositiveIntegerField(default=0)),
                ("simulated", models.BooleanField(default=False)),
                (
                    "size",
                    models.PositiveIntegerField(help_text="The number of ratings, with controls and excluded raters."),
                ),
                (
                    "withdrawals",
                    models.PositiveIntegerField(default=0, help_text="Raters who have been erased from it since."),
                ),
                ("rows", collolab.web.fields.FrameField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_standards",
                        to="collocations.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("request", models.UUIDField(unique=True)),
                (
                    "inputs",
                    models.JSONField(
                        help_text="The id, name and date of the candidates, gold standard and dictionary."
                    ),
                ),
                ("settings", models.JSONField()),
                ("seed", models.PositiveIntegerField()),
                ("version", models.CharField(help_text="Of Collolab.", max_length=40)),
                ("simulated", models.BooleanField(help_text="Whether it rests on simulated ratings.")),
                ("answers", models.JSONField(help_text="Which measure is best, by each reference.")),
                ("report", models.TextField()),
                ("metrics", collolab.web.fields.FrameField()),
                ("folder", models.BinaryField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="collocations.project",
                    ),
                ),
                (
                    "gold",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="evaluation.goldstandard",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Computed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("table", collolab.web.fields.FrameField(default=b"")),
                (
                    "dictionary",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="collocations.dictionary",
                    ),
                ),
                (
                    "extraction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="collocations.extraction",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collocations.project"
                    ),
                ),
                (
                    "gold",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluation.goldstandard",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RatingsImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("is_draft", models.BooleanField(default=True)),
                ("settings", models.JSONField(help_text="How the file is read.")),
                (
                    "personal",
                    models.JSONField(
                        default=list, help_text="The columns that were dropped as personal, counted from 0."
                    ),
                ),
                ("notes", models.JSONField(default=list)),
                ("simulated", models.BooleanField(default=False)),
                ("size", models.PositiveIntegerField(default=0, help_text="The number of ratings.")),
                (
                    "matched_with",
                    models.TextField(blank=True, help_text="The candidates and expressions at the last matching."),
                ),
                ("draft", collolab.web.fields.FrameField(default=b"")),
                ("ratings", collolab.web.fields.FrameField(default=b"")),
                ("matches", collolab.web.fields.FrameField(default=b"")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rating_imports",
                        to="collocations.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="SharedLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret", models.CharField(default=evaluation.models.results.new_secret, max_length=40, unique=True)),
                (
                    "evaluation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="link", to="evaluation.evaluation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldTable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=20)),
                ("withdrawals", models.PositiveIntegerField()),
                ("frame", collolab.web.fields.FrameField()),
                (
                    "gold",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tables", to="evaluation.goldstandard"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("gold", "name", "withdrawals"), name="one_gold_table_per_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="GoldSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.TextField(blank=True)),
                (
                    "prefix",
                    models.TextField(
                        blank=True, help_text="What stands before its raters' labels in the gold standard."
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="gold_sources",
                        to="survey.survey",
                    ),
                ),
                (
                    "gold",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="evaluation.goldstandard",
                    ),
                ),
                (
                    "ratings_import",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="gold_sources",
                        to="evaluation.ratingsimport",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("survey", None), ("ratings_import", None), _connector="XOR"),
                        name="gold_source_is_survey_or_import",
                    )
                ],
            },
        ),
    ]
