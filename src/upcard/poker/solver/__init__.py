"""Vector-form CFR for two players' ranges over a public tree. `poker.spots` is its front."""
