"""Entrants: finding them in what a user names, the kinds that there are, and a match among them."""
