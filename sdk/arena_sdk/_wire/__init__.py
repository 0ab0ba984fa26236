"""The only part of the SDK that knows bytes and channels."""
