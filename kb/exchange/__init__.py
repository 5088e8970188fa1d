"""Records in other systems' formats, in and out."""
