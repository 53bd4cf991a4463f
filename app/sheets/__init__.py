"""Reading CSV files as people save them. The command line shares it, so it imports no Flask."""
