"""Desktop notifications: what deserves one, and how it is sent."""
