"""The sitemill command."""
