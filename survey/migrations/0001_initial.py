import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import survey.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collocations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Survey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Only researchers see it.", max_length=200)),
                ("secret", models.CharField(default=survey.models.new_secret, max_length=32, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("opened", models.DateTimeField(null=True)),
                ("design", models.JSONField(default=dict, help_text="How the items were first chosen.")),
                (
                    "redrawn",
                    models.JSONField(default=list, help_text="Keys of the controls that the researcher turned down."),
                ),
                (
                    "items_per_rater",
                    models.IntegerField(
                        default=60,
                        help_text="Controls included.",
                        validators=[
                            django.core.validators.MinValueValidator(15),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="Items per rater",
                    ),
                ),
                (
                    "ratings_per_item",
                    models.IntegerField(
                        default=10,
                        help_text="How many people should rate each candidate.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="Ratings per item",
                    ),
                ),
                (
                    "timeout_minutes",
                    models.IntegerField(
                        default=30,
                        help_text="Their unanswered items then go to others. They can still return.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="Minutes until a rater has left",
                    ),
                ),
                (
                    "adaptive",
                    models.BooleanField(
                        default=False,
                        help_text="After three ratings each, doubtful items get more. Clear items keep wide intervals.",
                        verbose_name="Assign items adaptively",
                    ),
                ),
                (
                    "show_examples",
                    models.BooleanField(default=False, verbose_name="Show an example sentence under each phrase"),
                ),
                (
                    "lang",
                    models.CharField(
                        choices=[
                            ("ru", "Russian"),
                            ("en", "English"),
                            ("sk", "Slovak"),
                            ("de", "German"),
                            ("nl", "Dutch"),
                            ("ar", "Arabic"),
                            ("bg", "Bulgarian"),
                            ("cs", "Czech"),
                            ("da", "Danish"),
                            ("fi", "Finnish"),
                            ("fr", "French"),
                            ("el", "Greek"),
                            ("he", "Hebrew"),
                            ("hu", "Hungarian"),
                            ("it", "Italian"),
                            ("fa", "Persian"),
                            ("pl", "Polish"),
                            ("pt", "Portuguese"),
                            ("ro", "Romanian"),
                            ("sl", "Slovene"),
                            ("es", "Spanish"),
                            ("sv", "Swedish"),
                            ("tr", "Turkish"),
                            ("uk", "Ukrainian"),
                            ("und", "Another language"),
                        ],
                        default="en",
                        max_length=8,
                        verbose_name="Language of the wording",
                    ),
                ),
                ("wording", models.JSONField(default=dict)),
                ("questions", models.JSONField(default=list)),
                (
                    "entry",
                    models.CharField(
                        choices=[
                            ("link", "Anyone with the link"),
                            ("prolific", "Prolific"),
                            ("sona", "SONA"),
                            ("invitation", "Personal invitations"),
                        ],
                        default="link",
                        max_length=10,
                        verbose_name="Who takes part",
                    ),
                ),
                (
                    "finished_url",
                    models.URLField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(["https", "http"])],
                        verbose_name="Completion link: finished",
                    ),
                ),
                (
                    "screened_out_url",
                    models.URLField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(["https", "http"])],
                        verbose_name="Completion link: screened out",
                    ),
                ),
                (
                    "declined_url",
                    models.URLField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(["https", "http"])],
                        verbose_name="Completion link: did not consent",
                    ),
                ),
                (
                    "extraction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="surveys",
                        to="collocations.extraction",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="surveys", to="collocations.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, help_text="Only simulated raters have one.", max_length=200)),
                ("token", models.CharField(default=survey.models.new_secret, max_length=32, unique=True)),
                ("withdrawal_code", models.CharField(db_index=True, default=survey.models.new_code, max_length=12)),
                (
                    "participant",
                    models.CharField(
                        blank=True, help_text="The platform's ID or the invitation's code.", max_length=64
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("questions", "Questions"),
                            ("instructions", "Instructions"),
                            ("rating", "Rating"),
                            ("finished", "Finished"),
                            ("screened_out", "Screened Out"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=12,
                    ),
                ),
                ("background", models.JSONField(default=dict)),
                ("failed_controls", models.BooleanField(default=False, help_text="Their items are handed out again.")),
                ("changes", models.IntegerField(default=0, help_text="Goes up whenever their ratings change.")),
                ("consented", models.DateTimeField(auto_now_add=True)),
                ("last_seen", models.DateTimeField(auto_now_add=True)),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="survey.survey"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("candidate", "Candidate"),
                            ("distractor", "Distractor"),
                            ("anchor", "Anchor"),
                            ("attention", "Attention"),
                            ("practice", "Practice"),
                        ],
                        max_length=10,
                    ),
                ),
                ("phrase", models.CharField(max_length=200)),
                ("example", models.CharField(blank=True, max_length=400)),
                (
                    "expected",
                    models.SmallIntegerField(help_text="The answer that an attention check asks for.", null=True),
                ),
                (
                    "expression",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="items",
                        to="collocations.expression",
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="survey.survey"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("code", models.CharField(default=survey.models.new_secret, max_length=32, unique=True)),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="survey.survey"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.SmallIntegerField(help_text="From 1. Practice items come before that.")),
                ("reason", models.CharField(default="uniform", max_length=10)),
                (
                    "rating",
                    models.SmallIntegerField(help_text="Empty if unanswered, or if the word was unknown.", null=True),
                ),
                ("seconds", models.FloatField(null=True)),
                (
                    "version",
                    models.BigIntegerField(default=0, help_text="0 until answered. A higher one replaces a lower one."),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="answers", to="survey.item"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="survey.rater",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("rater", "item"), name="one_rating_per_rater_and_item"),
                    models.UniqueConstraint(fields=("rater", "position"), name="one_item_per_position"),
                    models.CheckConstraint(condition=models.Q(("rating__range", (1, 5))), name="rating_on_the_scale"),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="survey",
            constraint=models.CheckConstraint(
                condition=models.Q(("simulated", False), ("state", "closed"), _connector="OR"),
                name="simulated_stays_closed",
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                condition=models.Q(("participant", ""), _negated=True),
                fields=("survey", "participant"),
                name="one_run_per_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("survey", "expression"), name="one_item_per_expression"),
        ),
    ]
