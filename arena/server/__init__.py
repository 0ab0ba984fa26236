"""`arena serve`: the gRPC services and the listening. `competition` does the deciding."""
