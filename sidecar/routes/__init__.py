"""One handler for each kind of route. Only these call several of the other folders."""
