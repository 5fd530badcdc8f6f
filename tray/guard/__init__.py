"""The guard, which compacts very long sessions while they are idle."""
