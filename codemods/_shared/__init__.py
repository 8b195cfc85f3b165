"""Code that codemods of more than one family need."""
