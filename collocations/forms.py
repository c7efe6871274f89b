"""The forms of steps 1 and 2: how a corpus is read, and what is extracted from it or takes its place."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.utils.html import format_html

from collocations.models import Corpus, Extraction
from collolab.core.association.measures import DEFAULT_MEASURES, FUSION, MEASURES
from collolab.core.association.options import QUESTIONS, Given
from collolab.core.association.sketch import best_patterns, proposed_patterns
from collolab.core.association.wordlists import read_words, typed_merges, typed_words
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.base.options import names_in
from collolab.core.corpus.reading.options import ROLES, ReadOptions
from collolab.core.corpus.search.matches import available
from collolab.core.corpus.search.query import MAX_SPAN, Query
from collolab.core.corpus.search.subcorpus import as_choices, described
from collolab.core.corpus.taggers import BUILT_IN, parsers
from collolab.core.linguistics.languages import LANGUAGES
from collolab.core.linguistics.patterns import PATTERNS, parse_pattern
from collolab.core.linguistics.tagsets import read_tag_map
from collolab.web.forms import uploaded
from collolab.web.options import form_field

Choices = list[tuple[str, Any]]


class ParsedText(forms.CharField):
    """A text box whose cleaned value is what `parse` makes of its text."""

    def __init__(self, parse: Callable[[str], Any], rows: int = 3, placeholder: str = "", **options: Any) -> None:
        attributes = {"rows": rows, "placeholder": placeholder, "spellcheck": "false"}
        super().__init__(required=False, widget=forms.Textarea(attributes), **options)
        self.parse = parse

    def clean(self, value: Any) -> Any:
        try:
            return self.parse(super().clean(value))
        except InputError as error:
            message = str(error)
            raise forms.ValidationError(message[0].upper() + message[1:]) from error


def measure_choices(without: str = "") -> Choices:
    return [(name, measure.label) for name, measure in MEASURES.items() if name != without]


def checkboxes(label: str, choices: Choices, **options: Any) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": "options"})
    return forms.MultipleChoiceField(label=label, choices=choices, widget=widget, required=False, **options)


def selection(chosen: Iterable[str]) -> dict[str, list[str]]:
    """Choices of the form `field=value` as a query takes them."""
    values: dict[str, list[str]] = {}
    for name, _, value in (choice.partition("=") for choice in chosen if choice):
        values.setdefault(name, []).append(value)
    return values


class _ByField(forms.CheckboxSelectMultiple):
    template_name = "collocations/subcorpus.html"

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        chosen = selection(value or [])
        # A link can carry a value that the lists leave out. It is shown too, so that the form keeps it.
        offered = {field: dict(values) for field, values in self.choices}
        for field, values in chosen.items():
            offered.setdefault(field, {}).update({f"{field}={one}": one[:60] for one in values})
        fields = [(field, field in chosen, values.items()) for field, values in offered.items()]
        return {"name": name, "fields": fields, "chosen": value or [], "summary": described(chosen)}


class SubcorpusField(forms.MultipleChoiceField):
    """A part of a corpus: a field of its documents first, and then that field's values."""

    widget: Any = _ByField

    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False)

    def clean(self, value: Any) -> dict[str, list[str]]:
        return selection(super().clean(value))

    def valid_value(self, value: str) -> bool:
        """Counting checks it against the documents, and names the values that occur."""
        return "=" in value or not value

    def offer(self, corpus: Corpus) -> None:
        """The documents' fields, the broadest first."""
        fields, documents = corpus.summary.get("fields", {}), corpus.summary["documents"]
        # A field that differs in nearly every document, such as a URL, only repeats the documents' names.
        names = [name for name in fields if name == "name" or len(fields[name]) <= max(documents / 2, 10)]
        if "name" in names and "file" in names:
            names.remove("file")
        names.sort(key=lambda name: len(fields[name]))
        self.choices = [(name, [(f"{name}={value}", value[:60]) for value in sorted(fields[name])]) for name in names]
        if not names:
            self.widget = forms.MultipleHiddenInput()


_READING = ReadOptions.options()
_RECOGNISED = "Recognise from the files"
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1252": "Windows-1252 (Western)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "mac-roman": "Mac OS Roman (Western)",
    "iso8859-2": "ISO 8859-2 (Central European)",
    "iso8859-5": "ISO 8859-5 (Cyrillic)",
    "koi8-r": "KOI8-R (Cyrillic)",
    "cp866": "DOS 866 (Cyrillic)",
    "gb18030": "GB 18030 (Chinese)",
    "big5hkscs": "Big5 (Chinese)",
    "cp932": "Shift JIS (Japanese)",
    "cp949": "Windows-949 (Korean)",
}


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    files: Any = _FilesField(
        label="Files or an archive",
        help_text="Plain text, Word, PDF, HTML, subtitles, a Leipzig archive, Parquet, JSON Lines, a spreadsheet, "
        "CoNLL-U, a vertical file, word_TAG text or TEI. They may be packed with zip, gzip, bzip2 or xz.",
        allow_empty_file=True,
        error_messages={"required": "Choose the corpus's files."},
    )


class NameForm(forms.ModelForm):
    class Meta:
        model = Corpus
        fields = ["name"]


def _tag_map(text: str) -> dict[str, str]:
    rows = ["\t".join(line.replace(" = ", " ").split()) for line in text.splitlines()]
    return read_tag_map(File("the tag map", "\n".join(rows).encode())) if text else {}


class ReadingForm(forms.Form):
    """A field left empty is recognised from the files. `column_1` and so on hold a vertical file's roles."""

    lang = form_field(_READING["lang"], _RECOGNISED, choices=LANGUAGES)
    format = form_field(_READING["format"], _RECOGNISED)
    tagset = form_field(_READING["tagset"], _RECOGNISED)
    text_column = form_field(_READING["text_column"], _RECOGNISED, choices={})
    tagger = form_field(_READING["tagger"], "The usual one", choices={})
    skip_malformed = form_field(_READING["skip_malformed"])
    max_tokens = form_field(_READING["max_tokens"])
    encoding = form_field(_READING["encoding"], _RECOGNISED, choices=_ENCODINGS)
    tag_map = ParsedText(
        _tag_map,
        rows=4,
        placeholder="Subst* NOUN\nAdj ADJ",
        label=_READING["tag_map"].label,
        help_text="One tag a line, followed by its Universal Dependencies tag. A final * stands for any ending.",
    )
    document_tag = form_field(_READING["document_tag"])
    include = form_field(_READING["include"])

    def __init__(self, options: ReadOptions, roles: list[str], text_columns: list[str], **sent: Any) -> None:
        tag_map = "\n".join(f"{tag} {coarse}" for tag, coarse in options.tag_map.items())
        super().__init__(**sent, initial=vars(options) | {"tag_map": tag_map})
        self.shown_roles, self.own_roles = roles, options.columns
        # One that was chosen for another language stays, or the form could not be sent.
        offered = parsers(options.lang)
        taggers = {name: f"{name}, which also parses" for name in [*offered, options.tagger] if name}
        if taggers:
            taggers[BUILT_IN] = "The built-in one, which does not parse"
        for name, choices in (("tagger", taggers), ("text_column", {heading: heading for heading in text_columns})):
            field: Any = self.fields[name]
            field.choices += list(choices.items())
        for at, role in enumerate(roles, 1):
            field = forms.ChoiceField(label=f"Column {at}", choices=ROLES, initial=role, required=False)
            self.fields[f"column_{at}"] = field

    def columns(self) -> list[forms.BoundField]:
        return [self[f"column_{at}"] for at in range(1, len(self.shown_roles) + 1)]

    def options(self) -> ReadOptions:
        """Roles that were only recognised, and not changed, are recognised again under the new options."""
        values = dict(self.cleaned_data)
        roles = [
            values.pop(column.name) or shown for column, shown in zip(self.columns(), self.shown_roles, strict=True)
        ]
        return ReadOptions.read(values, columns=self.own_roles if roles == self.shown_roles else roles)


MAX_PATTERNS = 20
_QUERY, _GIVEN = Query.options(), Given.options()


def _sequences(text: str) -> list[str]:
    return [parse_pattern(line).name for line in names_in(text.replace("\n", ","))]


class MeasuresForm(forms.Form):
    measures = checkboxes("Measures", measure_choices(), initial=DEFAULT_MEASURES)
    fused = checkboxes(
        "Fuse these measures into one",
        measure_choices(),
        help_text="Tick two or more to add their reciprocal rank fusion as a further measure.",
    )

    def clean_fused(self) -> list[str]:
        if len(self.cleaned_data["fused"]) == 1:
            raise forms.ValidationError("A fusion needs at least two measures.")
        return self.cleaned_data["fused"]

    def chosen_measures(self) -> list[str]:
        fused = self.cleaned_data["fused"]
        measures = list(self.cleaned_data["measures"] or DEFAULT_MEASURES)
        if fused:
            measures.append(FUSION + "+".join(fused))
        return measures


class ExtractionForm(MeasuresForm):
    nodes = ParsedText(typed_words, rows=4, label="Nodes", help_text=_QUERY["nodes"].help)
    node_class = form_field(_QUERY["node_class"], "Each word's commonest")
    patterns = checkboxes("Patterns", [])
    nodes_file = forms.FileField(
        label="Nodes from a file", help_text="A list, a CSV file or a workbook.", required=False
    )
    sequences = ParsedText(
        _sequences,
        rows=2,
        placeholder="[NOUN] of DET? NOUN",
        label="Your own patterns",
        help_text="One sequence of tags and words a line. * is any word, ? makes one optional, and [ ] mark the node.",
    )
    min_freq = form_field(_QUERY["min_freq"], help_text="")
    unit = form_field(_QUERY["unit"])
    left = forms.IntegerField(label="Nearby: to the left", min_value=0, max_value=MAX_SPAN, initial=4, required=False)
    right = forms.IntegerField(label="To the right", min_value=0, max_value=MAX_SPAN, initial=4, required=False)
    subcorpus = SubcorpusField("Part of the corpus")
    stop_words = ParsedText(typed_words, rows=2, label="Stop list", help_text=_QUERY["stop_words"].help)
    merges = ParsedText(
        typed_merges,
        label="Merge lemmas",
        help_text="Where the tagger split one word, write a line such as: coloured, colored = colour.",
    )
    name = forms.CharField(label="Name of this list", max_length=200, required=False)

    def __init__(self, corpus: Corpus, like: Extraction | None = None, **sent: Any) -> None:
        usable = available(corpus.index())
        initial = {"patterns": proposed_patterns(corpus.index())}
        super().__init__(**sent, initial=initial | (_settings_of(like) if like else {}))
        fields: Any = self.fields
        described = '{} <span class="muted">· {}</span>'
        fields["patterns"].choices = [
            (n, format_html(described, PATTERNS[n].label, PATTERNS[n].description)) for n in usable
        ]
        fields["patterns"].widget.attrs = {}
        fields["subcorpus"].offer(corpus)
        self.first_patterns = {*best_patterns(corpus.index()), *(self["patterns"].value() or [])} & set(usable)

    def has_rare_settings(self) -> bool:
        in_sight = {"nodes", "node_class", "subcorpus", "patterns", "__all__"}
        return bool(self.errors.keys() - in_sight) or "merges" in self.initial

    def query(self) -> Query:
        values = self.cleaned_data
        if len(values["sequences"]) > MAX_PATTERNS:
            raise InputError(f"An extraction takes at most {MAX_PATTERNS} patterns of your own.")
        nodes = values["nodes"]
        if values["nodes_file"]:
            nodes = nodes + read_words(uploaded(values["nodes_file"]))
        span = [self.fields[side].initial if values[side] is None else values[side] for side in ("left", "right")]
        patterns = values["patterns"] + values["sequences"]
        return Query.read(values, patterns=patterns, nodes=nodes, span=span)


def _settings_of(extraction: Extraction) -> dict[str, Any]:
    query = Query(**extraction.query)
    fusion = next((name for name in extraction.measures if name.startswith(FUSION)), FUSION)
    return vars(query) | {
        "nodes": ", ".join(query.nodes),
        "sequences": "\n".join(name for name in query.patterns if name not in PATTERNS),
        "left": query.sides[0],
        "right": query.sides[1],
        "subcorpus": as_choices(query.subcorpus),
        "stop_words": ", ".join(query.stop_words),
        "merges": "\n".join(f"{source} = {target}" for source, target in query.merges.items()),
        "measures": extraction.measures,
        "fused": fusion.removeprefix(FUSION).split("+"),
    }


class CountsForm(MeasuresForm):
    """Sent once with the file and, if that lacks some counts, again with `token` and the answers."""

    file = forms.FileField(
        label="Table of counts",
        help_text="CSV or a workbook with the columns node, collocate, f, f_node, f_collocate and n, "
        "or a list exported from Sketch Engine, AntConc 4 or UCS.",
        required=False,
    )
    token = forms.UUIDField(widget=forms.HiddenInput, required=False)
    file_name = forms.CharField(widget=forms.HiddenInput, max_length=255, required=False)
    node, f_node, n, window = (form_field(_GIVEN[name], help_text="") for name in QUESTIONS)
    pattern = form_field(
        _GIVEN["pattern"], "As the file says", choices={name: PATTERNS[name].label for name in PATTERNS}
    )
    node_first = form_field(_GIVEN["node_first"])

    def clean(self) -> None:
        if not (self.cleaned_data.get("file") or self.cleaned_data.get("token") or self.errors):
            self.add_error("file", "Choose a file.")

    def given(self) -> Given:
        return Given.read(self.cleaned_data)
