"""Evolved genomes that ship as entrants, one folder per game."""
