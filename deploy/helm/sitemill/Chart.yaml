apiVersion: v2
name: sitemill
description: Turns websites into llms.txt, llms-full.txt and one Markdown file a page, over your Kafka and bucket.
type: application
version: 0.1.0
appVersion: 0.1.0
