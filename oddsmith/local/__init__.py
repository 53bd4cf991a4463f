"""Running a whole exchange on this machine, as `oddsmith up` does."""
