"""Turns bytes into meaning: content, Markdown, links and sitemaps."""
