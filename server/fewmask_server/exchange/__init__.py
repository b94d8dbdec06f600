"""Data sets in and out: uploads, label formats, matching labels to images, and exports."""
