"""The device kinds, one module each. Their CEL is in a folder of templates/ with the name of the kind."""
