"""Trained model versions: their files and scores, the slots that they answer in, and the gate."""
