"""The `cel-python` engine: that library's grammar and interpreter, with vapc's checker and libraries."""

from vapc.cel.celpython.program import CelPythonProgram

PROGRAM_TYPE = CelPythonProgram
