# Collected as they are, the stored files would be open to `--snapshot-update`.
collect_ignore = ["stored"]
