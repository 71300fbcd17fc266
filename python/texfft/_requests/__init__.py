"""What each kind of call asks of the road, and the job that it makes when the cache has none."""
