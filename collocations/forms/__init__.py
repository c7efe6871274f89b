"""The forms of steps 1 and 2."""
