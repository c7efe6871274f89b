import pytest

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.linguistics.languages import language


@pytest.mark.parametrize(
    ("phrase", "encoding"),
    [
        ("густая борода", "cp1251"),
        ("густая борода", "koi8-r"),
        ("barbe épaisse, déjà", "cp1252"),
        ("příliš žluťoučký kůň", "cp1250"),
        ("δυνατή βροχή", "cp1253"),
        ("ışıklı yol, yağmur", "cp1254"),
        ("זקן עבות", "cp1255"),
        ("لحية كثيفة", "cp1256"),
        ("bieza bārda, ļoti stiprs lietus", "cp1257"),
        ("浓密的胡子", "gb18030"),
        ("густая борода", "utf-16"),
    ],
)
def test_a_short_file_of_no_known_language_is_read_and_names_its_encoding(phrase, encoding):
    text = f"rater,item,rating\nr1,{phrase},4\n"
    file = File("ratings.csv", text.encode(encoding))
    assert (file.text(), file.encoding) == (text, encoding)


def test_the_languages_code_pages_settle_what_a_few_letters_cannot():
    assert File.open(File("t", "naïve".encode("cp1252")), code_pages=["cp1252"]).text() == "naïve"
    assert File.open(File("t", "naïve".encode("utf-8-sig")), code_pages=["cp1252"]).text() == "naïve"


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
@pytest.mark.parametrize("text", ["schöner Bart", "große Hände", "Öl", "süß", "geht’s", "„starker Regen“"])
def test_short_german_files_of_windows_and_of_old_macs_are_told_apart(text, encoding):
    assert File.open(File("t", text.encode(encoding)), code_pages=language("de").code_pages).text() == text


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fr", "barbe épaisse"),
        ("es", "tomar una decisión"),
        ("it", "caffè forte, città vecchia"),
        ("pt", "tomar uma decisão"),
        ("ca", "cafè amb llet"),
    ],
)
def test_so_are_those_in_romance_languages(lang, text, encoding):
    assert File.open(File("t", text.encode(encoding)), code_pages=language(lang).code_pages).text() == text


def test_a_named_encoding_wins_and_is_kept():
    named = File.open(File("t", "нос".encode("iso8859-5")), "iso8859-5")
    assert File.open(named, code_pages=["cp1251"]).text() == "нос"


def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing():
    with pytest.raises(InputError, match="line 3: is not valid UTF-8") as error:
        File("t", "barbe épaisse\ndéjà été\n".encode() + b"caf\xe9\n").text()
    assert error.value.setting == "encoding"


def test_an_unknown_encoding_is_refused():
    with pytest.raises(InputError, match="no text encoding 'rot13'"):
        File("t", b"a", "rot13")
