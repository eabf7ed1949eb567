"""Where a workspace's tables come from: a folder's files, or an attached database."""
