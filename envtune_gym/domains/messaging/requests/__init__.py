"""The request functions, one file a topic. `spec.py` lists them."""
