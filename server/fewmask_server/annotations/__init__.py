"""Labels on images: saves, imports, suggestions, history and review."""
