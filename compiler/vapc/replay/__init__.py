"""Decides the writes in audit logs again, as a stream.

logs.py reads the events, ordering.py makes one write of each request's stages, and questions.py finds its objects,
the old one in history.py. replayer.py decides it.
flagged.py needs no policies: it reads what the cluster's own bindings logged.
"""
