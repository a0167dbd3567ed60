"""Values as plain data, and the records that hold them."""
