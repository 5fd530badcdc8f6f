"""What the user can set: the policy that the bridge enforces, and the app's own preferences."""
