"""Works out plain algebra at seeded points, and compares two sides there."""
