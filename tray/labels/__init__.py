"""Turns a snapshot into the words and numbers on screen, for every interface."""
