"""What the user can do, by subject. `Controller` puts the subjects together."""
