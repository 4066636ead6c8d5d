"""The only package that knows MkDocs, macros and cog."""
