"""What we claim for our own methods. It is judged by the same rule as the papers."""
