"""The rules. Pure: no I/O, and the time and new ids are passed in."""
