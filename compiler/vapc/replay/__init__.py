"""Decides the writes in audit logs again, as a stream.

logs.py reads the events, ordering.py makes one write of each request's stages, and replayer.py decides it, with the
old object from history.py. flagged.py needs no policies: it reads what the cluster's own bindings logged.
"""
