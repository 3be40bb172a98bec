"""Other servers' files as our events. An importer reads and checks a whole file, and stores nothing."""
