"""What a bot may see and use."""
