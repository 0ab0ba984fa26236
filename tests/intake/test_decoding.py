import pytest

from arena.intake.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("José “ação” ––––– ÄÖÜ", "cp1252"),
        ("Иван Петров", "cp1251"),
        ("山田太郎,こんにちは", "cp932"),
        ("张伟,这是我的机器人", "cp936"),
        ("김철수,안녕하세요", "cp949"),
        *(("Zoë 李", f"utf-{kind}") for kind in ("8", "8-sig", "16", "16-le", "16-be", "32")),
    ],
)
def test_text_reads_the_same_in_any_common_encoding(text, encoding):
    assert decode(f"name\r\n{text}\r".encode(encoding)) == f"name\n{text}\n"
