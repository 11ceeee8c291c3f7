"""Reading and writing the files in which plants keep their history.

`reader.read_export` is the way in. A file goes through these steps, a block at a time:
source (bytes to lines), table (header and cells), layout (which column is what), extract
(cells to numbers and times), spool (into time order, on disk) and align (tags into rows).
"""
