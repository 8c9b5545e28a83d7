"""What the page may ask, a module for each screen. An answer is JSON data."""
