"""The history window: compactions, the last result, the guard's report and past notifications."""
