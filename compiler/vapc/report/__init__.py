"""Renderings of results and diagnostics. Nothing here decides anything."""
