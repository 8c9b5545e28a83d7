"""What follows the learning: chains and playbooks, and the table that compares them."""
