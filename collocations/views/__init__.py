"""The pages of steps 1 and 2."""
