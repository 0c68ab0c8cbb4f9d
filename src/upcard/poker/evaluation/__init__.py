"""Measuring a poker bot by following its range through a hand, in any variant.

| Module | Job |
|---|---|
| `imaginary_hands` | The hands that a seat might hold, each played on by the rules' own kernel |
| `imaginary_deals`, `range_sampling` | Dealing them, and drawing some of them by their weights |
| `sightings` | Which cards of a deal the other seat has seen, so that all those hands share them |
| `kernels` | Advancing and valuing them |
| `asking` | Getting a bot's policy for all of them: at once, hand by hand, or by sampling |
| `round_values` | Their checkdown values, however a betting round ends |
| `aivat`, `correction_terms` | The luck of a bot's private cards and of its own random choices |
| `action_values` | The guesses at a bet's value on which that rests |
| `lbr`, `lbr_settings` | Local best response, and the bets and rounds that it may use |
"""
