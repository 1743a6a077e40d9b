"""Finding entrants, loading their code, and running matches here or elsewhere."""
