"""Users' projects: starting, building, loading and packaging them."""
