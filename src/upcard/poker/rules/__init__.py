"""The rules of heads-up poker, for any variant that is a list of phases.

| Task | Modules |
|---|---|
| Say what a variant is | `phases`, `payoffs`, `deck`, `stakes` |
| Read one from a file | `variant_file`, `tables` |
| Check it, and lay it out for the kernels | `plan`, `twist_checks`, `hand_rules`, `records` |
| Play a hand inside a kernel | `flow`, which uses `betting`, and calls phases that use `dealer` |
| Play it from Python | `hand`, `entry_points`, `view`, `actions`, `deals`, `freezeout` |
| Be a `Game` | `variant`, `games` |
| Estimate a hand's value | `rollouts`, `checkdown`, `luck` |
| Show it | `narration`, `commentary`, `typed_hands`, `known_cards`, `codec`, `phh` |

Start with `phases`, and then `flow`.
"""

from upcard.poker.rules.actions import CALL as CALL
from upcard.poker.rules.actions import CHECK as CHECK
from upcard.poker.rules.actions import FOLD as FOLD
from upcard.poker.rules.actions import Action as Action
from upcard.poker.rules.actions import bid as bid
from upcard.poker.rules.actions import discard as discard
from upcard.poker.rules.actions import raise_to as raise_to
from upcard.poker.rules.games import Auction as Auction
from upcard.poker.rules.games import Freezeout as Freezeout
from upcard.poker.rules.games import Holdem as Holdem
from upcard.poker.rules.variant import Variant as Variant
from upcard.poker.rules.view import Move as Move
from upcard.poker.rules.view import View as View
