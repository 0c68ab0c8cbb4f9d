"""Speed beside peers, and the studies behind the figures in the docs."""
