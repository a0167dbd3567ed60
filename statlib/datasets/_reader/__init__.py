"""The reader behind `read_table`. pandas and chardet are imported only once a file is read."""
