"""The colours of every display: Okabe and Ito's, which the colour-blind can tell apart."""

GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
YELLOW = "#f0e442"
GREY = "#bbbbbb"
INK = "#000000"
