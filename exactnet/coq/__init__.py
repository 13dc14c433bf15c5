"""Export to Coq, where a small checker that is proved sound checks a certificate a second time."""
