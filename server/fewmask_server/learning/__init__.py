"""Learning with no button: whether it is due, what was offered, and what that saved."""
