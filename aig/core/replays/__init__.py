"""Recording a match, keeping it in a file, and playing it back."""
