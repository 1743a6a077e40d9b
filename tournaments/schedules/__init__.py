"""The formats of a competition. Each says which matches there are; the organiser plays them."""
