"""Reading and writing files. `reader` drives `formats/`, `layout/` and `sheets/`, in that order."""
