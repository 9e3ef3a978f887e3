"""Each scenario is a function that yields figures."""
