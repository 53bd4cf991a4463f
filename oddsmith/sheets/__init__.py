"""Reading and writing tables: the CSV files of spreadsheets, and Parquet."""
