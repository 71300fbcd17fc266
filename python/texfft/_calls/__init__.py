"""The one road from a request and its arrays to a result. `road.py` names its stages."""
