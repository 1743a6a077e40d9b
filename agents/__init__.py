"""Players: scripted, at the keyboard, and evolved."""
