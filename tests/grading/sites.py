"""Canvas and Moodle in small: the files that they give out, and the checks of their importers.

These follow gradebook_exporter.rb, gradebook_importer.rb and content_zipper.rb in Canvas's lib/,
and Moodle's mod/assign/gradingtable.php, classes/downloader.php and feedback/offline/.
"""

import csv
import io
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """`mark` is what the site has already. A group's members have all `sent` one bot."""

    id: int
    first: str
    last: str
    sent: bytes | None = None
    mark: str = ""
    group: str = ""


def as_csv(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


class Canvas:
    column = "Love Letter bot (4242)"

    def __init__(self, people, label="    Points Possible", point=".", split_names=False):
        self.people, self.label, self.point, self.split = people, label, point, split_names

    def download(self):
        files, groups = {}, set()
        for each in self.people:
            if each.sent and each.group not in groups:
                groups |= {each.group} - {""}
                name = re.sub(r"\W", "", (each.group or each.last + each.first).lower())
                files[f"{name}_{each.id}_{208490000 + each.id}_bot.py"] = each.sent
        return files

    def roster(self):
        def names(each):
            return [each.last, each.first] if self.split else [f"{each.last}, {each.first}"]

        own = ["LastName", "FirstName"] if self.split else ["Student"]
        own += ["ID", "SIS User ID", "SIS Login ID", "Section", "Notes"]
        gap, most = [""] * (len(own) - 1), [f"100{self.point}00", f"20{self.point}00"]
        rows = [
            [*own, "Essay (811)", self.column, "Current Score", "Final Score (2026)"],
            ["", *gap, "", "Manual Posting", "", ""],
            [self.label, *gap, *most, "(read only)", "(read only)"],
            *(
                [
                    *names(p),
                    p.id,
                    f"00{p.id + 1}",
                    f"u{p.id}",
                    f"AI {n}",
                    "",
                    "55",
                    p.mark,
                    "5",
                    "5",
                ]
                for n, p in enumerate(self.people)
            ),
        ]
        return as_csv(rows, ";" if self.point == "," else ",")

    def upload(self, data):
        """Each student's mark afterwards. It asserts that the importer has nothing to ask."""
        heading, *rows = read_csv(data.decode("utf-8"))
        names = 2 if heading[:2] == ["LastName", "FirstName"] else 1
        assert len(heading) > 2 + names and "ID" in heading[names]
        assert names == 2 or "Student" in heading[0]
        rest = heading[names + 1 :]
        for known in (["SIS User ID", "SIS Login ID"], ["SIS Login ID"]):
            rest = rest[len(known) :] if rest[: len(known)] == known else rest
        assert rest == ["Section", self.column], "any other column would be a new assignment"
        people = {str(each.id): each for each in self.people}
        marks = {each.id: each.mark.replace(",", ".") for each in self.people}
        assert len({row[names] for row in rows}) == len(rows)
        for row in rows:
            assert len(row) == len(heading) and row[names] in people, "an unknown student"
            student, cell = people[row[names]], row[-1].strip()
            assert re.fullmatch(r"EX|[\d.,]*", cell)
            group = [each for each in self.people if student.group and each.group == student.group]
            for each in group or [student]:  # an empty cell erases, and a group shares its mark
                number = cell not in ("", "EX")
                marks[each.id] = f"{float(cell.replace(',', '.')):.2f}" if number else cell
        return marks


@dataclass(frozen=True)
class Language:
    """Moodle's words, by their keys in its language packs."""

    hiddenuser: str
    decsep: str
    recordid: str
    fullname: str
    email: str
    status: str
    submissionteam: str
    gradenoun: str
    maxgrade: str
    scale: str
    gradecanbechanged: str
    lastmodifiedsubmission: str
    lastmodifiedgrade: str
    yes: str
    time: str


LANGUAGES = {
    code: Language(*words.split("|"))
    for code, words in {
        "en": "Participant |.|Identifier|Full name|Email address|Status|Group|Grade|Maximum grade|"
        "Scale|Grade can be changed|Last modified (submission)|Last modified (grade)|Yes|"
        "Monday, 5 October 2026, 9:05 AM",
        "de": "Teilnehmer/in|,|ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|"
        "Bestwertung|Skala|Bewertung kann geändert werden|Zuletzt geändert (Abgabe)|"
        "Zuletzt geändert (Bewertung)|Ja|Montag, 5. Oktober 2026, 09:05",
        "fr": "Participant|,|Identifiant|Nom complet|Adresse de courriel|Statut|Groupe|Note|"
        "Note maximale|Barème|La note peut être modifiée|Dernière modification (travail remis)|"
        "Dernière modification (note)|Oui|lundi 5 octobre 2026, 09:05",
        "es": "Participante|,|Identificador|Nombre completo|Dirección de correo|Estado|Grupo|"
        "Calificación|Calificación máxima|Escala|La calificación puede ser cambiada|"
        "Última modificación (entrega)|Última modificación (calificación)|Sí|"
        "lunes, 5 de octubre de 2026, 09:05",
        "ru": "Участник|,|Идентификатор|Полное имя|Адрес электронной почты|Статус|Группы|Оценка|"
        "Максимальная оценка|Шкала|Оценка может быть изменена|Последнее изменение (ответ)|"
        "Последнее изменение (оценка)|Да|понедельник, 5 октября 2026, 09:05",
        "ja": "参加者|.|ID|フルネーム|メールアドレス|ステータス|グループ|評点|最大評点|評価尺度|"
        "評点変更可|最終更新日時 (提出)|最終更新日時 (評定)|Yes|2026年 10月 5日(月曜日) 09:05",
    }.items()
}


class Moodle:
    def __init__(self, people, language="en", scale=(), group_ids=None, blind=False):
        self.people, self.words, self.scale = people, LANGUAGES[language], scale
        self.group_ids, self.blind = group_ids, blind

    def download(self):
        def folder(each):
            if each.group:
                return f"{each.group.replace('_', ' ')}_{self.group_ids[each.group]}"
            hidden = self.words.hiddenuser.strip().replace("/", "")
            return f"{hidden if self.blind else f'{each.first} {each.last}'}_{each.id}"

        return {f"{folder(p)}_assignsubmission_file/bot.py": p.sent for p in self.people if p.sent}

    def rows(self):
        w, named, groups = self.words, not self.blind, bool(self.group_ids)
        most = "\n".join(self.scale) or f"20{w.decsep}00"
        heading = [
            w.recordid,
            *[w.fullname, w.email] * named,
            w.status,
            *[w.submissionteam] * groups,
        ]
        heading += [w.gradenoun, w.scale if self.scale else w.maxgrade, w.gradecanbechanged]
        rows = [[*heading, w.lastmodifiedsubmission, w.lastmodifiedgrade, "Feedback"]]
        for p in self.people:
            row = [f"{w.hiddenuser}{p.id}", *[f"{p.first} {p.last}", f"u{p.id}@x.org"] * named]
            row += ["sent" if p.sent else "not sent", *[p.group] * groups, p.mark, most, w.yes]
            times = [w.time if p.sent else "-", w.time if p.mark else "-"]
            rows.append([*row, *times, '- "Good",\nso far ' * bool(p.mark)])
        return rows

    def roster(self):
        return "\ufeff" + as_csv(self.rows())

    def upload(self, data):
        """Each student's mark afterwards. It asserts that the importer skips no mark."""
        w, (heading, *rows) = self.words, read_csv(data.decode("utf-8-sig"))
        assert {w.recordid, w.gradenoun, w.lastmodifiedgrade} <= set(heading)
        grade = heading.index(w.gradenoun)

        def others(table):
            return [row[:grade] + row[grade + 1 :] for row in table]

        assert others([heading, *rows]) == others(self.rows()), "feedback is imported too"
        marks = {each.id: each.mark for each in self.people}
        for row in rows:
            id_, cell = int(row[heading.index(w.recordid)][len(w.hiddenuser) :]), row[grade]
            if cell and self.scale:
                assert cell in self.scale
            elif cell:
                assert re.fullmatch(rf"\d+{re.escape(w.decsep)}\d\d", cell)
                assert 0 <= float(cell.replace(w.decsep, ".")) <= 20
            marks[id_] = cell or marks[id_]
        return marks
