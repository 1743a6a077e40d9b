"""Agents, views, events, games and the frame loop. Knows no particular game."""
