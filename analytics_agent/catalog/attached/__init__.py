"""What an attached database says of its own tables. None of it scans one."""
