"""Decides what is fetched, when, and when a job is over."""
