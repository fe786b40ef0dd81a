"""What the services have in common: options, messages, URLs, the bus and the store."""

__version__ = "0.1.0"
