"""Draws scenes: in a window, to a picture, to a GIF."""
