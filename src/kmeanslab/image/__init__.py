"""Images in few colours."""
