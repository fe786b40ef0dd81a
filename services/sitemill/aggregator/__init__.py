"""Collects converted pages and publishes them as a site."""
