"""What both engines are built with."""
