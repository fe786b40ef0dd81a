"""Asks sites for their bytes, at a pace that they can bear."""
