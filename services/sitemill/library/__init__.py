"""The functions that `import sitemill` offers."""
