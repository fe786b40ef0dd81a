"""Wires the services together."""
