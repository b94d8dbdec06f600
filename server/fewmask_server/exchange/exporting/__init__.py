"""From stored labels to a zip."""
