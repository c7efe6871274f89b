"""Bringing a file of ratings into a project: a draft with guessed columns, then the confirmed ratings."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

import pandas as pd
from django.db.models import Max
from django.utils import timezone

from collocations.models import Extraction, Project
from collolab.core.base.errors import InputError, in_file
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.base.work import Progress, silent
from collolab.core.judgements.gold.combining import choose_matches, distinct_items
from collolab.core.judgements.gold.table import labelled_pairs
from collolab.core.judgements.importing.guessing import guess_layout
from collolab.core.judgements.importing.layout import Layout, Sheet
from collolab.core.judgements.importing.ratings import Ratings, SheetReading
from collolab.core.judgements.importing.reading import read_sheet
from collolab.core.judgements.panel import PAIR
from collolab.core.linguistics.keys import word_key
from collolab.core.matching.entries import match_phrases
from evaluation.gold.erasing import leave_out_erased
from evaluation.models import RatingsImport
from survey.models import Item, ItemRole
from survey.ratings import as_frame

DRAFT_LIFE = timedelta(days=1)


def start_import(project: Project, file: File) -> RatingsImport:
    """The file itself is never stored."""
    forget_drafts()
    sheet = read_sheet(File.open(file, code_pages=project.code_pages))
    notes = list(map(str, sheet.notes))
    draft = RatingsImport(project=project, name=file.name[-200:], personal=sheet.personal, notes=notes)
    reading = SheetReading(sheet.cells, guess_layout(sheet, {}))
    reading.guess_scale(sheet.from_zero)
    _mark_known_controls(project, reading)
    draft.layout = reading.layout
    draft.keep_cells(sheet.cells)
    draft.save()
    return draft


def _mark_known_controls(project: Project, reading: SheetReading) -> None:
    """An anchor, distractor, check or practice item of the project's surveys is one in a file of ratings too."""
    layout = reading.layout
    layout.checks = {}
    if "role" in layout.uses:  # the file says so itself
        return
    surveyed = Item.objects.filter(survey__project=project).order_by("survey_id", "pk")
    known = {word_key(item.phrase): item for item in surveyed.exclude(role=ItemRole.CANDIDATE)}
    # What any survey has as a candidate keeps its score, whatever another made of it.
    for phrase in surveyed.filter(role=ItemRole.CANDIDATE).values_list("phrase", flat=True):
        known.pop(word_key(phrase), None)
    found = {text: known[key] for text in reading.items if (key := word_key(" ".join(text.split()))) in known}
    layout.controls = {
        text: role for text, role in layout.controls.items() if text in found or word_key(text) not in known
    }
    for text, item in found.items():
        if item.role in (ItemRole.ANCHOR, ItemRole.DISTRACTOR):
            layout.controls.setdefault(text, item.role)
        else:
            layout.checks[text] = item.expected


def forget_drafts() -> None:
    """An abandoned draft still has the columns that confirming would have left out."""
    RatingsImport.objects.filter(is_draft=True, created__lt=timezone.now() - DRAFT_LIFE).delete()


def save_layout(draft: RatingsImport, layout: Layout, settled: Collection[str] = ()) -> bool:
    """Save what the user chose. `settled` names the settings that they gave or confirmed.

    Gives whether that changed a guess: the columns follow the shape, and the scale and controls follow the columns.
    """
    _must_be_draft(draft)
    old, cells = draft.layout, draft.cells
    if len(layout.uses) != len(old.uses):
        raise InputError(f"The file has {len(old.uses)} columns, and each needs a use.")
    layout.doubts = {setting: doubt for setting, doubt in old.doubts.items() if setting not in settled}
    layout.scale_known = old.scale_known or "scale" in settled
    chosen = deepcopy(layout)
    if (layout.shape, layout.has_headings) != (old.shape, old.has_headings) and layout.uses == old.uses:
        sheet = Sheet(cells, personal=draft.personal, has_headings=layout.has_headings, is_log=layout.is_log)
        guess = guess_layout(sheet, {}, layout.shape, labels=layout.labels)
        layout.uses, layout.unsure, layout.frames = guess.uses, guess.unsure, guess.frames
        layout.doubts.pop("columns", None)
        layout.doubts |= guess.doubts
    reading = SheetReading(cells, layout)
    if "scale" not in layout.doubts and not reading.answers.unknown_words:
        reading.guess_scale()
    if reading.items != SheetReading(cells, old).items:
        _mark_known_controls(draft.project, reading)
    draft.layout = layout
    RatingsImport.objects.filter(pk=draft.pk, is_draft=True).update(settings=draft.settings)
    return replace(layout, scale_known=chosen.scale_known) != chosen


def read_draft(draft: RatingsImport, layout: Layout | None = None) -> Ratings:
    """The ratings that confirming would give."""
    with in_file(draft.name):
        return SheetReading(draft.cells, layout or draft.layout).ratings(draft.personal)


def _must_be_draft(imported: RatingsImport) -> None:
    if not imported.is_draft:
        raise InputError("These ratings are imported already. Upload the file again to read it another way.")


def confirm_import(draft: RatingsImport) -> None:
    """Keep the ratings, read by the draft's layout, and forget the rest of the file."""
    _must_be_draft(draft)
    read = read_draft(draft)
    ratings = read.table
    draft.notes += map(str, read.notes)
    draft.ratings, draft.size = ratings, ratings["rating"].count()
    draft.simulated = any(ratings.get("simulated", []))
    leave_out_erased(draft)
    draft.is_draft, draft.draft = False, b""
    draft.save()


def uploaded_list(project: Project) -> Extraction | None:
    """The latest candidates, if they came from a file and so may have labels."""
    extraction = project.extractions.first()
    return extraction if extraction and not extraction.query else None


def import_labels(extraction: Extraction, column: str) -> RatingsImport:
    """A column of labels is one judge's yes and no."""
    ratings = labelled_pairs(extraction.table, column).assign(rater=column)
    imported = start_import(extraction.project, File(f"{column} of {extraction}", to_csv(ratings), "utf-8"))
    confirm_import(imported)
    return imported


def match_import(imported: RatingsImport, progress: Progress = silent) -> pd.DataFrame:
    """Its items, matched by lemma to the latest candidates and the surveys' expressions. Redone when those change."""
    project = imported.project
    extraction = project.extractions.first()
    state = f"{extraction and extraction.pk} {project.expressions.aggregate(last=Max('pk'))['last']}"
    state += f" {imported.withdrawals}"
    if state != imported.matched_with:
        known = [as_frame(project.expressions.all(), [*PAIR, "phrase"])]
        if extraction:
            known.append(extraction.table)
        candidates = pd.concat(known, join="inner", ignore_index=True).astype("str").drop_duplicates(PAIR)
        items = distinct_items(imported.ratings)
        if candidates.empty:
            imported.matches = items.assign(status="")
        else:
            index = extraction.corpus.index() if extraction and extraction.corpus else None
            entries = items.rename(columns={"item": "phrase"})
            found = match_phrases(entries, candidates, index=index, lang=project.language, progress=progress)
            imported.matches = choose_matches(items, found)
        imported.matched_with = state
        imported.save(update_fields=["matches", "matched_with"])
    return imported.matches
