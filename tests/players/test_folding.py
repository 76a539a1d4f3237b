import unicodedata
from hashlib import sha256

from leaderboard.players.folding import look_key, name_key, search_terms


def test_the_stored_forms_of_names_do_not_change_unnoticed():
    """If this fails, stored keys are stale: add a migration that makes them again."""
    # Every Python knows the characters of Unicode 3.2. Most Han and Hangul are left out for speed.
    codes = [*range(0x4E80), *range(0xAC00, 0xAC80), *range(0xF900, 0x10000)]
    known = "".join(chr(c) for c in codes if unicodedata.ucd_3_2_0.category(chr(c))[0] != "C")
    names = [known[start : start + 8] for start in range(0, len(known), 8)]
    names += ["The Stig", "xX_Stig99", "İlker Işık", "Ian Lan rn"]  # noqa: RUF001
    forms = [(name_key(name), look_key(name), search_terms(name)) for name in names]
    assert sha256(ascii(forms).encode()).hexdigest()[:16] == "bfc85bbad1cfbcf4"
