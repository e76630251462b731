"""Files in and out. Nothing here knows an algorithm."""
