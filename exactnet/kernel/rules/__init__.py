"""The rules by which a certificate proves facts about terms."""
