"""What networks are made of: cells, products, competition, the ring, and their wiring."""
