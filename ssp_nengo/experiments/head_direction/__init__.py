"""Head direction."""
