"""The real DSH in a scratch home with a scripted model, for the demo and the tests."""
