"""Solving at the table, after the flop of hold'em or Auction Hold'em.

| Module | Job |
|---|---|
| `streets` | A real street as the solver's betting rules, and its moves as the solver's nodes |
| `hand_abstraction` | A sample of the hands, where a range has too many |
| `gadget` | The solver that makes re-solving safe |
| `subgames` | Safe, nested re-solving within one street |
| `continual` | The same through a whole hand, from a blueprint's ranges. `expert` plays by it |
| `unsafe`, `decisions` | The quicker, unsafe method of `resolver` and of a blueprint of format 1 |
| `time_management` | Dividing a contest's clock among the decisions |
"""
