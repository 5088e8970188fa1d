"""Import and export in other systems' formats: BibTeX, CSL-JSON, PROV-JSON, LaTeX and Quarto."""
