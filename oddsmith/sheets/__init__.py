"""Reading and writing the CSV files of spreadsheets."""
