"""Reading a chart as people save it, in steps.

`sheets` decodes files into cells; `grids` and `lists` find the tables among them; `labels` and
`actions` read the words; `assembly` makes the chart. `docs/charts.md` says what is accepted.
"""
