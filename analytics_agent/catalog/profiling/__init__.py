"""What each table holds, measured once for each source version."""
