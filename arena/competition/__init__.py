"""The organiser's rules: who may enter, and what the ladder plays next. No gRPC or HTTP."""
