"""The scikit-learn classes: thin faces on the layers below."""
