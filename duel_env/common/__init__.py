"""What any part may use."""
