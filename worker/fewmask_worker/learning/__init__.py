"""The learner: a job that nobody starts, and that learns at two speeds for as long as people label."""
