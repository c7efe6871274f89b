import uuid

from django.db import migrations, models

import collolab.web.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Block",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("frame", collolab.web.fields.FrameField()),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("options", models.JSONField(default=dict)),
                ("ready", models.BooleanField(default=False)),
                (
                    "summary",
                    models.JSONField(default=dict, help_text="Its size and how it was read, once it is ready."),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Dictionary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Who made it, for pages and reports to credit.", max_length=500
                    ),
                ),
                ("size", models.PositiveIntegerField(default=0, help_text="The number of entries.")),
                ("entries", collolab.web.fields.FrameField(default=b"")),
                ("pairs", collolab.web.fields.FrameField()),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "dictionaries",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Expression",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pattern", models.TextField(blank=True)),
                ("key", models.TextField()),
                ("node", models.TextField()),
                ("collocate", models.TextField()),
                ("phrase", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Extraction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "query",
                    models.JSONField(
                        default=dict, help_text="How it was counted, merged lemmas included. Empty for an upload."
                    ),
                ),
                ("asked", models.JSONField(default=list, help_text="The lemmas that were asked for and found.")),
                (
                    "resolved",
                    models.JSONField(default=dict, help_text="Typed words that were no lemmas, with the lemmas taken."),
                ),
                ("missing", models.JSONField(default=list, help_text="Typed words that the corpus lacks.")),
                ("notes", models.JSONField(default=list)),
                ("size", models.PositiveIntegerField(default=0, help_text="The number of candidates.")),
                (
                    "node_count",
                    models.PositiveIntegerField(default=0, help_text="The number of nodes with candidates."),
                ),
                ("patterns", models.JSONField(default=list)),
                ("measures", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("directory", collolab.web.fields.FrameField(default=b"")),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("editor", "Editor"), ("owner", "Owner")], max_length=10
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "language",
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
                        help_text="The language of the corpus and the raters.",
                        max_length=8,
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=2000)),
                (
                    "glosses",
                    models.JSONField(blank=True, default=dict, help_text="English glosses by lemma or phrase."),
                ),
                (
                    "example",
                    models.CharField(
                        blank=True, help_text="Which of the demo's studies this is, if any.", max_length=40
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("folder_name", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
