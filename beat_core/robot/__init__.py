"""BEAT on a real robot: the stick mapping, the adapter, its model, and what is stored."""
