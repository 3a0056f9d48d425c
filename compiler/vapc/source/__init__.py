"""The one reader and the one writer of YAML and JSON. Both agree with kubectl on what a file means."""

from vapc.source.document import Document, FieldPath, Object
from vapc.source.dump import dump_yaml
from vapc.source.objects import read_objects
from vapc.source.reader import parse_documents, read_documents

__all__ = ["Document", "FieldPath", "Object", "dump_yaml", "parse_documents", "read_documents", "read_objects"]
