import csv
import io

import pytest

from arena.classes.class_list import read_class_list
from arena.textfiles.decoding import Misread
from tests.intake.classes import GRADEBOOK

CLASS = ("Ada Lovelace", "Zoë Müller", "Ng, Wei")
COMMAS = 'Name,Email\nAda Lovelace,a@x.org\nZoë Müller,z@x.org\n"Ng, Wei",w@x.org\n'
SEMICOLONS = "Email;Name\r\na@x.org;Ada Lovelace\r\nz@x.org;Zoë Müller\r\nw@x.org;Ng, Wei\r\n"


@pytest.mark.parametrize(
    "data",
    [
        COMMAS.encode(),
        COMMAS.encode("utf-8-sig"),
        COMMAS.replace("\n", "\r").encode(),
        COMMAS.replace("ë", "e\u0308").replace("Ada ", " Ada\xa0").encode(),
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        f"sep=;\n{SEMICOLONS}".encode(),
        f"Students;\nAutumn, 2026;\n;\n\n{SEMICOLONS};\n\nTotal: 3;\n".encode(),
        f"{COMMAS}Name,Email\nAda Lovelace,a@x.org\n".encode(),
        f"```csv\n{COMMAS}```\n".encode(),
        "Students\nName\nAda Lovelace\n\nZoë Müller\nNg, Wei\n".encode(),
        'Ada Lovelace\nZoë Müller\n"Ng, Wei"'.encode(),
    ],
)
def test_a_class_reads_the_same_however_it_was_saved(data):
    assert read_class_list(data).owners == CLASS


@pytest.mark.parametrize(
    ("text", "column", "owners"),
    [
        ("Name,User name\nAda,al1\n", None, ("al1",)),
        ("Surname,First name\nLovelace,Ada\n", None, ("Ada Lovelace",)),
        ('Student ID\n="007"\n\'008\n', None, ("007", "008")),
        ("Name,Team\nAda,Red\nWei,red\nZoë,Blue\n", "team", ("Red", "Blue")),
        ("Nr;Équipe\n1;Rouge\n", "équipe", ("Rouge",)),
        ("identifier,github_username,name\ns1,al,Ada\ns2,wn,\ns3,,\n", None, ("Ada", "s2", "s3")),
        ("Name,ID,Section\nAda,7,A\nAda,7,B\n", None, ("Ada",)),
        ("1,ada\n2,wei\n", "2", ("ada", "wei")),
    ],
)
def test_the_owners_column_is_found_or_chosen(text, column, owners):
    assert read_class_list(text.encode(), column).owners == owners


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no names"),
        (b"PK\3\4", "Save it as CSV"),
        (b"Nr,Nombre\n1,Ada\n", "--column"),
        (b"Name,Email\nAda,a@x.org\nada,b@x.org\n", "lines 2 and 3"),
        (b"Name,Email\nAda,a@x.org\n,b@x.org\n", "line 3 has no name"),
        (b"Id\n1.23457E+11\n", "line 2: a spreadsheet"),
        (b'Name\n"Ada\nWei\n', "line 2: a quotation mark"),
        (b"Name\n\x1b[31mAda\n", r"line 2: '\\x1b"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_line(data, words):
    with pytest.raises(Misread, match=words):
        read_class_list(data)


def backwards(text):
    out = io.StringIO()
    csv.writer(out).writerows(row[::-1] for row in csv.reader(text.splitlines()))
    return out.getvalue()


@pytest.mark.parametrize(
    "text", [GRADEBOOK, backwards(GRADEBOOK), GRADEBOOK.replace("Manual Posting", "Muted")]
)
def test_canvas_rows_that_are_nobodys_get_no_token_and_namesakes_get_one_each(text):
    assert read_class_list(text.encode()).owners == (
        *("Lovelace, Ada", "Müller, Zoë", "Ng, Wei (340941)", "Ng, Wei (340940)"),
        *("O'Brien, Sam", "Okafor, Chi", "Rossi, Max"),
    )
    logins = read_class_list(text.encode(), "SIS Login ID").owners
    assert (logins[0], logins[-1], len(logins)) == ("alovelace", "mrossi", 7)
