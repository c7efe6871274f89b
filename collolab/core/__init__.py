"""The science: data frames in and out, explicit seeds, no Django."""
