from stoveops.historian.source import decode


def test_short_utf8_with_odd_accents_is_not_taken_for_chinese():
    text = "name,value\nGaë Tâdö-Saçfümô,1\n"
    assert str(decode(text.encode())) == text
