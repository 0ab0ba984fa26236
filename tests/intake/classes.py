"""One made-up class, as Canvas and Moodle give its submissions and its roster."""

from arena.builtins.bots import built_in
from tests.intake.parcels import BOT, notebook, zipped

(STRONG,) = built_in("counting").files.values()
(WEAK,) = built_in("random").files.values()
OLD = b"# the first try\n" + BOT
WITH_HELPERS = b"import helpers\n" + STRONG
TEST = b"from bot import *\n\ndef test_it():\n    pass\n"
NOTEBOOK = notebook("!pip install numpy", "%matplotlib inline", STRONG.decode())

CANVAS = {
    "lovelaceada_340938_208490320_bot.py": WITH_HELPERS,
    "lovelaceada_340938_208490321_helpers.py": b"",
    "lovelaceada_340938_208490322_test_bot.py": TEST,
    "müllerzoë_LATE_340936_208490301_bot-2.py": WITH_HELPERS,
    "müllerzoë_LATE_340936_208490302_helpers-1.py": b"",
    "ngwei_340940_208490330_bot.ipynb": NOTEBOOK,
    "ngwei_340941_208490331_project.zip": zipped({"project/mine.py": WEAK}),
    "okaforchi_340942_208490340_bot.py": b"class Mine(Bot:",
    "obriensam_340943_text.html": b"<p>Sorry</p>",
    "visitorval_999001_208490350_bot.py": WEAK,
}
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (811),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lovelace, Ada",340938,0071,alovelace,AI 101,9.00,90.00
"Müller, Zoë",340936,0072,zmuller,AI 101,8.00,80.00
"Ng, Wei",340941,0073,wng2,AI 101,7.00,70.00
"Ng, Wei",340940,0074,wng1,AI 101,6.00,60.00
"O'Brien, Sam",340943,0075,sobrien,AI 101,,
"Okafor, Chi",340942,0076,cokafor,AI 101,5.00,50.00
"Rossi, Max",340944,,mrossi,AI 101,,
"Student, Test",340999,,8f14e45fceea167a5a36dedd4bea2543,AI 101,,
"""

MOODLE = {
    "Ada Lovelace_657718_assignsubmission_file/bot.py": OLD,
    "Ada Lovelace_657718_assignsubmission_file/bot-1.py": STRONG,
    "Ada Lovelace_657718_assignsubmission_onlinetext/onlinetext.html": b"<p>Here</p>",
    "Zoë Müller_657719_assignsubmission_file_/mybot.py": OLD,
    "Zoë Müller_657719_assignsubmission_file_/mybot (1).py": STRONG,
    "Wei Ng_657720_assignsubmission_file_bot.ipynb": NOTEBOOK,
    "Wei Ng_657721_assignsubmission_file/project.zip": zipped({"project/mine.py": WEAK}),
    "Chi Okafor_657722_assignsubmission_file/bot.rar": b"Rar!",
    "Sam O'Brien_657723_assignsubmission_onlinetext/onlinetext.html": b"<p>Sorry</p>",
    "Val Visitor_657799_assignsubmission_file/bot.py": WEAK,
}
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,\
"Maximum grade","Last modified (grade)"
"Participant 657718","Ada Lovelace",ada@example.org,"Submitted for grading",,20.00,-
"Participant 657719","Zoë Müller",zoe@example.org,"Submitted - 2 hours late - Graded",,20.00,-
"Participant 657721","Wei Ng",wei2@example.org,"Submitted for grading",,20.00,-
"Participant 657720","Wei Ng",wei1@example.org,"Submitted for grading",,20.00,-
"Participant 657723","Sam O'Brien",sam@example.org,"Submitted for grading",,20.00,-
"Participant 657722","Chi Okafor",chi@example.org,"Submitted for grading",,20.00,-
"Participant 657724","Max Rossi",max@example.org,"No submission - Assignment is overdue",,20.00,-
"""
