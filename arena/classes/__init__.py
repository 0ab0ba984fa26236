"""Class lists and rosters, as spreadsheets and course sites save them."""
