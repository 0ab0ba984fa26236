"""Makes the weights of `master`, through the SDK's public training tools."""
