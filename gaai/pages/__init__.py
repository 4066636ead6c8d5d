"""Reading and expanding a page: cog and macros."""
