"""Turn websites into llms.txt, llms-full.txt and one Markdown file a page."""
