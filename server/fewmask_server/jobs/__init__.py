"""Background jobs. The jobs table is the truth, whichever kind of worker runs them."""
