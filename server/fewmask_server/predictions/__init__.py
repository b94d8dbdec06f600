"""POST /predict: a prompt or an image in, masks out."""
