"""From uploaded files to stored images and labels."""
