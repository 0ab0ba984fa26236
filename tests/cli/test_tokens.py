import csv
import io

from arena.store import owners


def holder(db, token):
    with db.read() as session:
        owner = owners.holder(session, token)
    return owner and owner.name


def test_a_token_is_printed_alone_and_only_its_hash_is_stored(arena, db):
    (token,) = arena("token", "create", "Ada").stdout.splitlines()
    assert holder(db, token) == "Ada"
    assert not any(token[-20:].encode() in file.read_bytes() for file in arena.folder.iterdir())
    assert token not in arena("token", "list").stdout


def test_revoking_ends_all_of_an_owners_tokens_and_nobody_elses(arena, db):
    tokens = [arena("token", "create", name).stdout.strip() for name in ("Ada", "ada", "Wei")]
    arena("token", "revoke", "ADA")
    assert [holder(db, token) for token in tokens] == [None, None, "Wei"]
    listed = arena.json("token", "list")
    assert [(each["owner"], each["tokens"]) for each in listed] == [("Ada", 0), ("Wei", 1)]
    assert "Did you mean 'Wei'" in arena("token", "revoke", "Wey", code=2).stderr


def test_a_class_list_given_again_makes_tokens_only_for_its_newcomers(arena, db):
    def create(text):
        (arena.folder / "class.csv").write_bytes(text.encode("cp1252"))
        printed = arena("token", "create", "--from", "class.csv").stdout.lstrip("\ufeff")
        rows = csv.DictReader(io.StringIO(printed))
        return {row["owner"]: holder(db, row["token"]) for row in rows}

    assert create("Term 1;\nName;Year\nZoë;1\n") == {"Zoë": "Zoë"}
    assert create("Name;Year\nZoë;1\n=1+1;2\n") == {"'=1+1": "=1+1"}


def test_a_bad_class_list_makes_no_token(arena):
    (arena.folder / "class.csv").write_text("Name,Year\nAda,1\n,2\n")
    assert "class.csv line 3" in arena("token", "create", "--from", "class.csv", code=2).stderr
    assert "--from class.csv" in arena("token", "create", "class.csv", code=2).stderr
    assert not (arena.folder / "arena.db").exists()
