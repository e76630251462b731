"""From a table to segments: encode its columns, choose K, fit, profile, and save the model."""
