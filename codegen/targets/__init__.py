"""One mapping from the model for each kind of output. Templates only loop and print."""
