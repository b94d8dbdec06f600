"""Progress, and what an object costs to label."""
