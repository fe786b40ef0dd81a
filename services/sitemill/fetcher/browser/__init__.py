"""Renders pages in Chromium, which has no network of its own: every request goes through `HttpDriver`."""
