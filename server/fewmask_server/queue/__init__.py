"""Which image each person should open next."""
