"""What people type, read into the grammar that claims are printed in. None of it is trusted."""
