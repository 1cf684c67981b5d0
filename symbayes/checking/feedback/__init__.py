"""Says of a wrong step what the slip is, where it fails, and what it should be."""
