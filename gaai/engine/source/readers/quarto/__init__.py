"""Quarto's pages: `.qmd` files, and a Quarto project's Markdown and notebooks."""
