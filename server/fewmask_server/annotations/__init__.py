"""Labels on images: saving, history, review, the queue and the dashboard."""
