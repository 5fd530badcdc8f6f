"""`dsh-compact doctor`: what is wrong with an installation, in words that are safe to paste into a report."""
