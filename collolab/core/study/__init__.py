"""A whole study: its inputs, its findings as sections, its report and its files."""
