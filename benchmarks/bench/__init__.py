"""Times the packaged server beside its peers."""
