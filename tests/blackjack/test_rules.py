import pytest

from upcard import InputError
from upcard.blackjack import Rules


@pytest.mark.parametrize(
    ("given", "payout"), [("3:2", 1.5), ("6:5", 1.2), ("7/5", 1.4), ("1.2", 1.2), ("0", 0), (2, 2)]
)
def test_a_payout_is_a_ratio_or_a_number(given, payout):
    assert Rules(blackjack_pays=given).blackjack_pays == payout


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"decks": 0}, "decks must be a whole number from 1 to 100, not 0"),
        ({"decks": 1.5}, "decks must be a whole number"),
        ({"decks": True}, "decks must be a whole number"),
        ({"double": "8-11"}, "double must be 'any', '9-11', '10-11' or '9-10', not \"8-11\""),
        ({"split_hands": 0}, "split_hands must be a whole number from 1 to 8"),
        ({"dekcs": 2}, "dekcs is not a setting"),
        *(
            ({"blackjack_pays": text}, "blackjack_pays must be a ratio")
            for text in ("3:0", "-1", "nan", "inf", "lots", "", "3:2:1", "3:inf", "-3:-2", "1e99")
        ),
    ],
)
def test_an_impossible_rule_is_refused_by_name(setting, complaint):
    with pytest.raises(InputError, match=complaint):
        Rules(**setting)
