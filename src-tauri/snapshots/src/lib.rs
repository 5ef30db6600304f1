//! Keeps copies of folders, finds what changed in them, and restores them.
