"""The files that the site offers: the PDFs, the package and a copy to read offline."""
