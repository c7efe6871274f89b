"""The forms of steps 1 and 2: how a corpus is read, what is extracted from it, and which word is looked up."""

import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.text import capfirst

from collocations.models import Corpus, Extraction
from collolab.core.association.measures import DEFAULT_MEASURES, FUSION, LM, MEASURES
from collolab.core.association.options import QUESTIONS, Given, Scoring
from collolab.core.association.sketch import best_patterns, proposed_patterns, word_patterns
from collolab.core.association.wordlists import read_words, typed_merges, typed_words
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.base.options import names_in
from collolab.core.corpus.preview import Preview
from collolab.core.corpus.reading.options import ROLES, ReadOptions
from collolab.core.corpus.search.matches import available
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import as_choices, described
from collolab.core.corpus.taggers import BUILT_IN, parsers
from collolab.core.linguistics.languages import LANGUAGES
from collolab.core.linguistics.patterns import PATTERNS, parse_pattern
from collolab.core.linguistics.tagsets import read_tag_map
from collolab.web.forms import uploaded
from collolab.web.options import form_field

MAX_PATTERNS = 20
# Those that rank a word's collocates while its page loads.
QUICK_MEASURES = {name: measure.label for name, measure in MEASURES.items() if name != LM}
_READING, _QUERY, _GIVEN = ReadOptions.options(), Query.options(), Given.options()
_MEASURES = Scoring.options()["measures"]
_RECOGNISED = "Recognise from the files"
_ENCODINGS = tomllib.loads(Path(__file__).with_name("encodings.toml").read_text("utf-8"))


class _ParsedText(forms.CharField):
    """A text box whose cleaned value is what `parse` makes of its text."""

    def __init__(self, parse: Callable[[str], Any], rows: int, placeholder: str = "", **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "placeholder": placeholder, "spellcheck": "false"})
        super().__init__(required=False, widget=widget, **options)
        self.parse = parse

    def clean(self, value: Any) -> Any:
        try:
            return self.parse(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(capfirst(str(error))) from error


def selection(chosen: Iterable[str]) -> dict[str, list[str]]:
    """Choices of the form `field=value` as a query takes them."""
    values: dict[str, list[str]] = {}
    for choice in filter(None, chosen):
        name, _, value = choice.partition("=")
        values.setdefault(name, []).append(value)
    return values


class _SubcorpusWidget(forms.CheckboxSelectMultiple):
    """The documents' fields, the broadest first, each of which opens to its values."""

    template_name = "collocations/subcorpus.html"

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        fields, most = corpus.summary.get("fields", {}), max(corpus.summary["documents"] / 2, 10)
        # A field that differs in nearly every document, such as a URL, only repeats the documents' names.
        names = [name for name in fields if name == "name" or len(fields[name]) <= most]
        if "name" in names and "file" in names:
            names.remove("file")
        names.sort(key=lambda name: len(fields[name]))
        self.offered = {name: sorted(fields[name]) for name in names}

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        chosen, fields = selection(value or []), []
        # A link can carry a value that the lists leave out. It is shown too, so that the form keeps it.
        for field in self.offered | chosen:
            ticked = chosen.get(field, [])
            fields.append((field, dict.fromkeys(self.offered.get(field, []) + ticked), ticked))
        return {"name": name, "fields": fields, "summary": described(chosen)}


class _SubcorpusField(forms.Field):
    """Counting checks its values against the documents, and names those that occur."""

    def __init__(self, corpus: Corpus, label: str = "Part of the corpus") -> None:
        widget = _SubcorpusWidget(corpus)
        super().__init__(label=label, required=False, widget=widget if widget.offered else forms.MultipleHiddenInput)

    def to_python(self, value: Any) -> dict[str, list[str]]:
        return selection(value or [])


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return list(map(super().clean, data or [None]))


class UploadForm(forms.Form):
    files: Any = _FilesField(
        label="Files or an archive",
        help_text="Plain text, Word, PDF, HTML, subtitles, a Leipzig archive, Parquet, JSON Lines, a spreadsheet, "
        "CoNLL-U, a vertical file, word_TAG text or TEI. They may be packed with zip, gzip, bzip2 or xz.",
        allow_empty_file=True,
        error_messages={"required": "Choose the corpus's files."},
    )


NameForm = forms.modelform_factory(Corpus, fields=["name"])


def _tag_map(text: str) -> dict[str, str]:
    rows = ["\t".join(line.replace(" = ", " ").split()) for line in text.splitlines()]
    return read_tag_map(File("the tag map", "\n".join(rows).encode())) if text else {}


class ReadingForm(forms.Form):
    """A field left empty is recognised from the files. `columns` hold a vertical file's roles."""

    lang = form_field(_READING["lang"], _RECOGNISED, choices=LANGUAGES)
    format = form_field(_READING["format"], _RECOGNISED)
    tagset = form_field(_READING["tagset"], _RECOGNISED)
    skip_malformed = form_field(_READING["skip_malformed"])
    max_tokens = form_field(_READING["max_tokens"])
    encoding = form_field(_READING["encoding"], _RECOGNISED, choices=_ENCODINGS)
    tag_map = _ParsedText(
        _tag_map,
        4,
        "Subst* NOUN\nAdj ADJ",
        label=_READING["tag_map"].label,
        help_text="One tag a line, followed by its Universal Dependencies tag. A final * stands for any ending.",
    )
    document_tag = form_field(_READING["document_tag"])
    include = form_field(_READING["include"])

    def __init__(self, options: ReadOptions, preview: Preview, **sent: Any) -> None:
        tag_map = "\n".join(map(" ".join, options.tag_map.items()))
        super().__init__(**sent, initial=vars(options) | {"tag_map": tag_map})
        # One that was chosen for another language stays, or the form could not be sent.
        taggers = {name: f"{name}, which also parses" for name in [*parsers(options.lang), options.tagger] if name}
        if taggers and (preview.tagger or options.tagger):
            taggers[BUILT_IN] = "The built-in one, which does not parse"
            self.fields["tagger"] = form_field(_READING["tagger"], "The usual one", choices=taggers)
        if headings := {heading: heading for heading in preview.text_columns}:
            self.fields["text_column"] = form_field(_READING["text_column"], _RECOGNISED, choices=headings)
        roles = preview.columns if preview.format == "vertical" else []
        if not preview.format:
            # Roles that were refused stay on the page, to be put right.
            roles = list(options.columns or [])
        self.columns = []
        for at, role in enumerate(roles, 1):
            self.fields[f"column_{at}"] = forms.ChoiceField(choices=ROLES, initial=role, required=False)
            self.columns.append(self[f"column_{at}"])

    def options(self) -> ReadOptions:
        """Roles that were only recognised, and not changed, are recognised again under the new options."""
        shown = [column.initial for column in self.columns]
        roles = [column.data or column.initial for column in self.columns]
        return ReadOptions.read(self.cleaned_data, columns=self.initial["columns"] if roles == shown else roles)


def _sequences(text: str) -> list[str]:
    names = [parse_pattern(line).name for line in names_in(text.replace("\n", ","))]
    if len(names) > MAX_PATTERNS:
        raise InputError(f"An extraction takes at most {MAX_PATTERNS} patterns of your own.")
    return names


class _MeasuresForm(forms.Form):
    measures = form_field(_MEASURES, choices=MEASURES)
    fused = form_field(
        _MEASURES,
        choices=MEASURES,
        initial=None,
        label="Fuse these measures into one",
        help_text="Tick two or more to add their reciprocal rank fusion as a further measure.",
    )

    def clean_fused(self) -> list[str]:
        """The fusion's name, if there is one."""
        parts = self.cleaned_data["fused"]
        if len(parts) == 1:
            raise forms.ValidationError("A fusion needs at least two measures.")
        return [FUSION + "+".join(parts)] if parts else []

    def chosen_measures(self) -> list[str]:
        return [*(self.cleaned_data["measures"] or DEFAULT_MEASURES), *self.cleaned_data["fused"]]


class ExtractionForm(_MeasuresForm):
    nodes = _ParsedText(typed_words, 4, help_text=_QUERY["nodes"].help)
    node_class = form_field(_QUERY["node_class"], "Each word's commonest")
    nodes_file = forms.FileField(
        label="Nodes from a file", help_text="A list, a CSV file or a workbook.", required=False
    )
    sequences = _ParsedText(
        _sequences,
        2,
        "[NOUN] of DET? NOUN",
        label="Your own patterns",
        help_text="One sequence of tags and words a line. * is any word, ? makes one optional, and [ ] mark the node.",
    )
    min_freq = form_field(_QUERY["min_freq"], help_text="")
    unit = form_field(_QUERY["unit"])
    left, right = (
        forms.IntegerField(label=label, min_value=0, max_value=_QUERY["span"].most, initial=Query.span, required=False)
        for label in ("Nearby: to the left", "To the right")
    )
    stop_words = _ParsedText(typed_words, 2, label="Stop list", help_text=_QUERY["stop_words"].help)
    merges = _ParsedText(
        typed_merges,
        3,
        label="Merge lemmas",
        help_text="Where the tagger split one word, write a line such as: coloured, colored = colour.",
    )
    name = forms.CharField(label="Name of this list", max_length=200, required=False)

    def __init__(self, corpus: Corpus, **sent: Any) -> None:
        super().__init__(**sent)
        index, text = corpus.index(), '{} <span class="muted">· {}</span>'
        usable = {name: PATTERNS[name] for name in available(index)}
        self.fields["patterns"] = forms.MultipleChoiceField(
            choices={name: format_html(text, one.label, one.description) for name, one in usable.items()},
            widget=forms.CheckboxSelectMultiple,
            initial=proposed_patterns(index),
            required=False,
        )
        self.fields["subcorpus"] = _SubcorpusField(corpus)
        self.first_patterns = usable.keys() & {*best_patterns(index), *self["patterns"].value()}

    @staticmethod
    def settings_of(extraction: Extraction, respell: bool) -> dict[str, Any]:
        """Initial values that make a list like this one."""
        query, respellings = extraction.counting, extraction.respellings if respell else {}
        fusion = next((name for name in extraction.measures if name.startswith(FUSION)), "")
        return vars(query) | {
            "nodes": ", ".join(respellings.get(word, word) for word in query.nodes),
            "sequences": "\n".join(name for name in query.patterns if name not in PATTERNS),
            "left": query.sides[0],
            "right": query.sides[1],
            "subcorpus": as_choices(query.subcorpus),
            "stop_words": ", ".join(query.stop_words),
            "merges": "\n".join(map(" = ".join, query.merges.items())),
            "measures": extraction.measures,
            "fused": fusion.removeprefix(FUSION).split("+"),
        }

    def has_rare_settings(self) -> bool:
        in_sight = {"nodes", "node_class", "subcorpus", "patterns", "__all__"}
        return bool(self.errors.keys() - in_sight) or "merges" in self.initial

    def query(self) -> Query:
        values = self.cleaned_data
        nodes = values["nodes"]
        if values["nodes_file"]:
            nodes = nodes + read_words(uploaded(values["nodes_file"]))
        span = [Query.span if values[side] is None else values[side] for side in ("left", "right")]
        return Query.read(values, patterns=values["patterns"] + values["sequences"], nodes=nodes, span=span)


class CountsForm(_MeasuresForm):
    """Sent once with the file and, if that lacks some counts, again with `token` and the answers."""

    file = forms.FileField(
        label="Table of counts",
        help_text="CSV or a workbook with the columns node, collocate, f, f_node, f_collocate and n, "
        "or a list exported from Sketch Engine, AntConc 4 or UCS.",
        required=False,
    )
    token = forms.UUIDField(required=False)
    file_name = forms.CharField(max_length=255, required=False)
    node, f_node, n, window = (form_field(_GIVEN[name], help_text="") for name in QUESTIONS)
    pattern = form_field(_GIVEN["pattern"], "As the file says", choices=PATTERNS)
    node_first = form_field(_GIVEN["node_first"])

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["file"] or self.cleaned_data["token"]):
            self.add_error("file", "Choose a file.")


class _ExploringForm(forms.Form):
    """Filled from an address, in which whatever is missing has its default. Without a word it is not yet sent."""

    word = forms.CharField(max_length=200)

    def __init__(self, given: QueryDict, corpus: Corpus) -> None:
        self.place = {"corpus": corpus.pk, "subcorpus": given.getlist("subcorpus")}
        data = {name: field.initial for name, field in self.base_fields.items()} | given.dict() | self.place
        data["other_subcorpus"] = given.getlist("other_subcorpus")
        super().__init__(data if data["word"] else None, initial=data)
        corpora = dict(corpus.project.ready_corpora.values_list("pk", "name"))
        widget = forms.Select if len(corpora) > 1 else forms.HiddenInput
        self.fields["corpus"] = forms.ChoiceField(choices=corpora, widget=widget, required=False)
        self.fields["subcorpus"] = _SubcorpusField(corpus)


class LookUpForm(_ExploringForm):
    measure = forms.ChoiceField(label="Rank by", choices=QUICK_MEASURES, initial="log_dice")
    min_freq = form_field(_QUERY["min_freq"], help_text="")


class CompareForm(_ExploringForm):
    other = forms.CharField(label="Second word", max_length=200, required=False)
    other.widget.attrs["placeholder"] = "The same word"

    def __init__(self, given: QueryDict, corpus: Corpus) -> None:
        super().__init__(given, corpus)
        patterns = {"": "The first that suits"} | {name: PATTERNS[name].label for name in word_patterns(corpus.index())}
        self.fields["pattern"] = forms.ChoiceField(choices=patterns, required=False)
        self.fields["other_subcorpus"] = _SubcorpusField(corpus, "Its part of the corpus")
