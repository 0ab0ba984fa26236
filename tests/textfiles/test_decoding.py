import pytest

from arena.classes.class_list import read_class_list
from arena.textfiles.decoding import TEXT, decode

WESTERN = "Peña Inês Anaïs Zoë José Müller François Søren Åsa João Chloé Björn Renée Jürgen Noël"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("José “ação” ––––– ÄÖÜ", "cp1252"),
        ("Łukasz Wójcik,Małgorzata Dąbrowska", "cp1250"),
        ("Иван Петров", "cp1251"),
        ("Γιώργος Παπαδόπουλος", "cp1253"),
        ("Ayşe Yılmaz,Çağla Öztürk,İbrahim Doğan,Işıl Şahin", "cp1254"),
        ("山田太郎,こんにちは", "cp932"),
        ("张伟,这是我的机器人", "cp936"),
        ("김철수,안녕하세요", "cp949"),
        ("x" * 300_000 + "李", "utf-8"),
        *(("Zoë 李", f"utf-{kind}") for kind in ("8", "8-sig", "16", "16-le", "16-be", "32")),
    ],
    ids=lambda text: ascii(text[-12:]),
)
def test_text_reads_the_same_in_any_common_encoding(text, encoding):
    assert decode(f"name\r\n{text}\r".encode(encoding), among=TEXT) == f"name\n{text}\n"


@pytest.mark.parametrize(
    ("encoding", "told"), [("cp1252", True), ("utf-8", False), ("utf-16", False)]
)
def test_a_command_says_which_code_page_it_took(arena, encoding, told):
    (arena.folder / "class.csv").write_bytes("Name\nNuñez\n".encode(encoding))
    said = arena("token", "create", "--from", "class.csv").stderr
    assert ("Read class.csv as cp125" in said) == told


def test_plain_ascii_is_read_without_a_warning(caplog):
    assert decode(b'command = "./bot"', "bot.toml", TEXT) == 'command = "./bot"'
    assert not caplog.text


@pytest.mark.parametrize("name", WESTERN.split())
def test_a_class_of_one_short_western_name_is_read_rightly(name):
    assert read_class_list(f"Name\r\n{name}\r\n".encode("cp1252")).owners == (name,)
